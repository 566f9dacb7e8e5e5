import numpy as np
import pytest

from tlbook import current
from tlbook.messages import TlbookError


def train(tf, stages, name="weight", fail=False):
    """One run of a script with Adam. Returns the epochs that it trained, and its weight."""
    from tlbook.lessons.checkpoints import Checkpoint

    current.start(current.Run(current.Settings()))
    with tf.Graph().as_default(), tf.Session() as sess:
        weight = tf.Variable(1.0, name=name)
        step = tf.train.AdamOptimizer(0.1).minimize(weight**2)
        sess.run(tf.global_variables_initializer())
        checkpoint, trained = Checkpoint(sess), []
        for stage, n_epoch in stages.items():
            for epoch in checkpoint.epochs(n_epoch, stage):
                sess.run(step)
                trained.append(f"{stage}{epoch}")
                if fail:
                    raise RuntimeError
        return trained, sess.run(weight)


def test_a_resumed_run_ends_where_an_unbroken_one_does(tf, tmp_path):
    _, unbroken = train(tf, {"a": 2, "b": 3})
    (tmp_path / "checkpoint.npz").unlink()
    assert train(tf, {"a": 2, "b": 1})[0] == ["a1", "a2", "b1"]
    with pytest.raises(RuntimeError):
        train(tf, {"a": 2, "b": 3}, fail=True)
    assert train(tf, {"a": 2, "b": 3}) == (["b2", "b3"], unbroken)


def test_another_networks_checkpoint_is_refused(tf):
    train(tf, {"a": 1})
    with pytest.raises(TlbookError, match="network: weight -> other"):
        train(tf, {"a": 2}, name="other")


def test_a_mean_counts_the_last_partial_batch(tf):
    from tlbook.lessons.evaluation import mean_over

    x = tf.placeholder(tf.float32, [None])
    assert mean_over(tf.Session(), [tf.reduce_mean(x)], {x: np.arange(1203)}) == pytest.approx([601])
