"""Each speed-up against the TensorFlow that it stands in for. test_parity.py holds them to the 2018 stack too."""

import re
import sys
from collections import Counter

import helpers
import numpy as np
import pytest
from scipy import stats

import tlbook

random = np.random.RandomState(0)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere dropout is TensorFlow's own")


def variables(tf, *shapes):
    return [tf.Variable(random.normal(size=shape).astype("f")) for shape in shapes]


def executed(tf, fetches, feed=None):
    """The types of the ops that a session runs for these."""
    as_built = {"rewrite_options": {"disable_meta_optimizer": True}, "optimizer_options": {"opt_level": -1}}
    with tf.Session(config=tf.ConfigProto(graph_options=as_built)) as sess:
        sess.run(tf.global_variables_initializer())
        metadata = tf.RunMetadata()
        sess.run(fetches, feed, tf.RunOptions(output_partition_graphs=True), metadata)
    return Counter(re.sub("^_Mkl(Native)?", "", node.op) for graph in metadata.partition_graphs for node in graph.node)


def assert_same(tf, outputs, inputs, spared=None):
    """Values and gradients agree with and without speed-ups, and the speed-up does without an op."""
    outputs = tf.nest.flatten(outputs)
    loss = sum(tf.reduce_sum(one * random.normal(size=one.shape.as_list()).astype("f")) for one in outputs)
    fetches = outputs + list(map(tf.convert_to_tensor, tf.gradients(loss, inputs)))
    sides, counts = [], []
    for speed_ups in (True, False):
        tlbook.setup(device="cpu", speed_ups=speed_ups)
        counts.append(executed(tf, fetches)[spared])
        with tf.Session() as sess:
            sess.run(tf.global_variables_initializer())
            sides.append(sess.run(fetches))
    assert spared is None or counts[0] < counts[1]
    for ours, theirs in zip(*sides, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=2e-6 * np.abs(theirs).max())


def test_no_gradient_is_computed_for_pictures_or_for_weights_that_are_not_trained(tf):
    trained, fixed = variables(tf, [3, 3, 1, 2], [3, 3, 2, 2])
    hidden = tf.nn.conv2d(tf.ones([1, 4, 4, 1]), trained, [1] * 4, "SAME")
    loss = tf.reduce_sum(tf.nn.conv2d(hidden, fixed, [1] * 4, "SAME"))
    ops = executed(tf, tf.train.GradientDescentOptimizer(1).minimize(loss, var_list=[trained]))
    assert (ops["Conv2DBackpropFilter"], ops["Conv2DBackpropInput"]) == (1, 1)


def test_the_gradient_of_an_input_is_still_there_when_it_is_asked_for(tf):
    x = tf.placeholder(tf.float32, [1, 2])
    [gradient] = tf.gradients(tf.matmul(x, tf.constant([[3.0], [4.0]])), x)
    assert tf.Session().run(gradient, {x: [[0, 0]]}).tolist() == [[3, 4]]


def test_a_weight_is_updated_only_after_the_gradient_has_passed_through_it(tf):
    first, second = variables(tf, [2, 2], [2, 2])
    tf.train.GradientDescentOptimizer(1).minimize(tf.ones([1, 2]) @ first @ second)
    update = tf.get_default_graph().get_operation_by_name(
        f"GradientDescent/update_{second.op.name}/ApplyGradientDescent"
    )
    assert executed(tf, update)["MatMul"] == 4  # the first layer's, its weight's gradient, and both of the second


def test_batch_normalisation(tf):
    x, offset, scale = inputs = variables(tf, [5, 3, 3, 4], [4], [4])
    given = tf.nn.batch_normalization(x * 1, tf.zeros(4), tf.ones(4), offset, scale, 1e-5)
    assert "FusedBatchNormV3" not in executed(tf, given)  # those statistics are not the batch's
    x = 3 * x + 10
    normal = tf.nn.batch_normalization(x, *tf.nn.moments(x, [0, 1, 2]), offset, scale, 1e-7)
    assert_same(tf, normal, inputs, spared="Rsqrt")


def test_local_response_normalisation(tf):
    [x] = variables(tf, [2, 3, 3, 11])
    normal = tf.nn.lrn(x * 2, 3, 2.0, 0.3, 0.75)
    assert executed(tf, normal)["MatMul"] == 1
    assert_same(tf, normal, [x])


@pytest.mark.parametrize("spread", [1, 200])  # at 200, most chances are too small for a float32
def test_cross_entropy_over_a_vocabulary(tf, spread):
    [x], labels = variables(tf, [6, 1500]), tf.constant(random.randint(1500, size=6))
    loss = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=x * spread)
    assert_same(tf, loss, [x], spared="SparseSoftmaxCrossEntropyWithLogits")


@pytest.mark.parametrize("label", [-1, 1500])
def test_a_word_outside_the_vocabulary_is_still_refused(tf, label):
    labels = tf.placeholder(tf.int32, [2])
    loss = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=tf.zeros([2, 1500]))
    with pytest.raises(tf.errors.InvalidArgumentError) as refusal:
        tf.Session().run(loss, {labels: [label, 0]})
    assert "1499" in refusal.value.explanation[0]


def test_noise_contrastive_loss(tf):
    table, biases, x = inputs = variables(tf, [30, 8], [30], [6, 8])
    sampled = tf.constant([3, 9, 1, 20], tf.int64), random.rand(6, 1).astype("f"), random.rand(4).astype("f")
    labels = tf.constant([[3], [3], [7], [0], [29], [9]])
    assert_same(tf, tf.nn.nce_loss(table, biases, labels, x * 1, 4, 30, sampled_values=sampled), inputs, spared="Slice")


@pytest.mark.parametrize("shape", [{}, {"return_last": True}, {"return_seq_2d": True}])
def test_an_unrolled_lstm(tf, tl, shape):
    [x] = variables(tf, [3, 6, 4])
    layer = tl.layers.RNNLayer(
        tl.layers.InputLayer(x * 1), tf.contrib.rnn.BasicLSTMCell, n_hidden=7, n_steps=5, **shape
    )
    assert_same(tf, [layer.outputs, layer.final_state], [x, *layer.all_params], spared="BiasAdd")


def test_an_lstm_over_rows_of_different_lengths(tf, tl):
    x, c, h = inputs = variables(tf, [4, 5, 3], [4, 6], [4, 6])
    options = {
        "sequence_length": tf.constant([5, 0, 2, 1]),
        "initial_state": tf.contrib.rnn.LSTMStateTuple(c * 1, h * 1),
    }
    layer = tl.layers.DynamicRNNLayer(
        tl.layers.InputLayer(x * 1), tf.contrib.rnn.BasicLSTMCell, n_hidden=6, return_last=False, **options
    )
    outputs = [tf.reshape(layer.outputs, [4, 5, 6]), layer.final_state]
    assert_same(tf, outputs, inputs + layer.all_params, spared="Select")


def test_dropout_around_an_lstm_is_kept(tf, tl):
    x = tl.layers.InputLayer(tf.ones([50, 20, 3]))
    layer = tl.layers.DynamicRNNLayer(
        x, tf.contrib.rnn.BasicLSTMCell, n_hidden=8, dropout=(0.5, 0.7), return_last=False
    )
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        outputs, (state, _) = sess.run([layer.outputs, layer.final_state])
    assert np.mean(outputs[:, 10:] != 0) == pytest.approx(0.7, abs=0.03)
    assert len(np.unique(state, axis=0)) == 50  # equal rows, whose inputs were dropped differently


@on_linux
@pytest.mark.parametrize("keep", [0.5, 0.8, 0.01])
def test_dropout_keeps_each_value_by_its_own_chance(tf, keep):
    fed = tf.placeholder(tf.float32)
    dropped = [tf.nn.dropout(tf.ones([500, 800]), chance) for chance in (keep, fed)]
    assert "RandomUniform" not in executed(tf, dropped, {fed: keep})
    with tf.Session() as sess:
        masks = np.array([sess.run(dropped, {fed: keep}) for _ in range(3)]).reshape(6, 500, 800)
        assert (sess.run(dropped[1], {fed: 1}) == 1).all()
    assert np.unique(masks) == pytest.approx([0, 1 / keep])
    kept = masks > 0
    assert stats.binomtest(kept.sum(), kept.size, keep).pvalue > 0.001
    for axis in range(3):  # another layer or step, the next example, the next unit
        assert abs(np.corrcoef(kept.ravel(), np.roll(kept, 1, axis).ravel())[0, 1]) < 4 / kept.size**0.5
    assert kept.sum(axis=1).var() == pytest.approx(500 * keep * (1 - keep), rel=0.1)


@on_linux
def test_dropout_takes_any_batch_and_its_gradient_has_the_same_mask(tf):
    x, one = tf.placeholder(tf.float32, [None, 7]), tf.Variable(1.0)
    dropped, sess = tf.nn.dropout(x * one, 0.5), tf.Session()
    sess.run(one.initializer)
    for source in (x, one):
        fetches = [dropped, *tf.gradients(dropped, source)]
        for n_rows in (0, 1, 147, 3000):
            rows = random.randint(100, size=(n_rows, 7))
            values, slope = sess.run(fetches, {x: rows})
            np.testing.assert_array_equal(*((values, slope * rows) if source is x else (values.sum(), slope)))


def test_a_repeated_run_answers_and_refuses_as_the_first(tf):
    x, n = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.int32, [])
    doubled, nothing, sess = x * 2, tf.no_op(), tf.Session()
    for value in (1, 2, 3):
        rows = [[value, 0]] * (1 + value // 3)
        assert sess.run([doubled, (nothing, n)], {x: rows, n: value})[1] == (None, value)
        in_list, in_tuple = sess.run([doubled, nothing], {x: rows}), sess.run((doubled, nothing), {x: rows})
        assert (type(in_list), type(in_tuple), in_list[1]) == (list, tuple, None)
        assert in_list[0].tolist() == in_tuple[0].tolist() == [[2 * value, 0]] * len(rows)
    assert len(sess.tlbook_plans) == 2
    with pytest.raises(ValueError, match="Cannot feed value of shape"):
        sess.run([doubled, nothing], {x: [1, 2]})
    with pytest.raises(TypeError, match="cannot be a tf.Tensor"):
        sess.run([doubled, nothing], {x: doubled})
    flag = tf.placeholder(tf.bool, [])
    opposite = ~flag
    assert not sess.run(opposite, {flag: 1})
    with pytest.raises(TypeError, match="not compatible"):
        sess.run(opposite, {flag: 2})
    sess.close()
    with pytest.raises(RuntimeError, match="closed"):
        sess.run([doubled, nothing], {x: rows})


def test_each_setup_turns_them_off_or_on(tf):
    for speed_ups in (True, False, True):
        tlbook.setup(device="cpu", speed_ups=speed_ups)
        assert ("MatMul" in executed(tf, tf.nn.lrn(tf.ones([1, 2, 2, 3])))) == speed_ups


def test_the_command_turns_them_off(tmp_path):
    code = """
        import tensorflow as tf
        metadata, options = tf.RunMetadata(), tf.RunOptions(output_partition_graphs=True)
        tf.Session().run(tf.nn.lrn(tf.random_normal([1, 2, 2, 3])), options=options, run_metadata=metadata)
        assert "LRN" in str(metadata) and "MatMul" not in str(metadata)
    """
    script = helpers.write(tmp_path / "mine.py", code)
    helpers.succeeded(helpers.tlbook("run", script, "--no-speed-ups", "--out=out", cwd=tmp_path))


def test_a_trace_names_the_readers_ops(tf):
    normal, metadata = tf.nn.lrn(tf.random_normal([1, 2, 2, 3]), name="norm1"), tf.RunMetadata()
    tf.Session().run(normal, options=tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE), run_metadata=metadata)
    assert "norm1" in [node.node_name for device in metadata.step_stats.dev_stats for node in device.node_stats]


def test_a_refused_run_has_no_second_effect(tf):
    labels, count = tf.placeholder(tf.int32, [1]), tf.Variable(0.0)
    logits = tf.zeros([1, 1000]) + tf.assign_add(count, 1)
    loss, sess = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits), tf.Session()
    sess.run(count.initializer)
    with pytest.raises(tf.errors.InvalidArgumentError, match="label value of 1000"):
        sess.run(loss, {labels: [1000]})
    assert sess.run(count) == 1


def test_an_error_after_a_speed_up_names_the_readers_op(tf):
    size = tf.placeholder(tf.int32, [1])
    flat = tf.reshape(tf.nn.lrn(tf.ones([1, 2, 2, 3])), size, name="flat")
    with pytest.raises(tf.errors.InvalidArgumentError) as refusal:
        tf.Session().run(flat, {size: [5]})
    assert refusal.value.op is flat.op
    assert "tlbook_" not in refusal.value.message


def test_a_session_follows_a_graph_that_grows_by_functions_and_queues(tf):
    sess, normal = tf.Session(), tf.nn.lrn(tf.ones([1, 1, 1, 1]), 1, 1.0, 3.0, 0.5)
    assert sess.run(normal) == pytest.approx(0.5)
    item = tf.data.make_one_shot_iterator(tf.data.Dataset.range(9).map(lambda number: number * 10)).get_next()
    batch = tf.train.batch([item], 2)
    threads = tf.train.start_queue_runners(sess)
    total = tf.reduce_sum(tf.cast(batch, tf.float32) * normal)
    assert [sess.run(total) for _ in range(4)] == pytest.approx([5, 25, 45, 65])
    with pytest.raises(tf.errors.OutOfRangeError):
        sess.run(total)
    for thread in threads:
        thread.join()


def test_auto_is_the_device_that_the_manifest_prefers(monkeypatch):
    from tlbook.cli import main
    from tlbook.runner import script

    devices = []
    monkeypatch.setattr(script, "run", lambda code, listing, settings, *rest: devices.append(settings.device))
    for arguments in (["ch05/word2vec"], ["ch05/word2vec", "--device=gpu"], ["ch04/mnist_cnn"]):
        main(["run", *arguments], standalone_mode=False)
    assert devices == ["cpu", "gpu", "auto"]


def test_a_network_that_asks_for_a_gpu_trains_and_its_graph_can_be_imported(tf, tl, tmp_path):
    with tf.device("/gpu:0"):
        net = tl.layers.BatchNormLayer(tl.layers.InputLayer(tf.random_normal([2, 3, 3, 4])), is_train=True)
        net = tl.layers.DropoutLayer(tl.layers.FlattenLayer(net), keep=0.5, is_fix=True)
        loss = tl.cost.cross_entropy(tl.layers.DenseLayer(net, 1000).outputs, tf.constant([1, 2]), name="loss")
        step = tf.train.AdamOptimizer(0.1).minimize(loss)
    tf.train.export_meta_graph("model.meta")
    code = f"""
        import tensorflow as tf
        tf.train.import_meta_graph("{tmp_path.as_posix()}/model.meta")
        sess = tf.Session()
        sess.run(tf.global_variables_initializer())
        losses = [sess.run(["{loss.name}", "{step.name}"])[0] for _ in range(50)]
        assert sum(losses[-10:]) < 10 * losses[0] / 2, losses
    """
    helpers.succeeded(helpers.tlbook("run", helpers.write(tmp_path / "mine.py", code), "--out=out", cwd=tmp_path))
