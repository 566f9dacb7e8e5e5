"""A training step is counted however its gradients came about."""

import pytest

from tlbook import current


def under_another_name(tf, w):
    return tf.assign_sub(w, tf.gradients(w * w, w, name="slopes")[0])


def from_given_slopes(tf, w):
    return tf.assign_sub(w, tf.gradients(w * w, w, [tf.constant(2.0)], name="slopes")[0])


def without_tensorflows_gradients(tf, w):
    return tf.train.GradientDescentOptimizer(0.1).apply_gradients([(2 * w, w)])


def steps_counted(tf, name, start):
    with tf.Session() as sess:
        sess.run(start)
        for _ in range(3):
            sess.run(name)
    return current.run.observed.steps


@pytest.mark.parametrize("update", [under_another_name, from_given_slopes, without_tensorflows_gradients])
@pytest.mark.parametrize("way", ["built", "meta graph", "graph def"])
def test_a_step_is_counted(tf, update, way):
    w = tf.Variable(1.0)
    names = update(tf, w).name, w.initializer.name
    if way == "built":
        assert steps_counted(tf, *names) == 3
        return
    saved = tf.train.export_meta_graph()
    with tf.Graph().as_default():
        if way == "meta graph":
            tf.train.import_meta_graph(saved, import_scope="old")
        else:
            tf.import_graph_def(saved.graph_def, name="old")
        assert steps_counted(tf, *(f"old/{name}" for name in names)) == 3


def test_an_assignment_is_not_a_step(tf):
    w = tf.Variable(1.0)
    assert steps_counted(tf, tf.assign(w, tf.clip_by_value(w, 0, 0.5)), w.initializer) == 0
