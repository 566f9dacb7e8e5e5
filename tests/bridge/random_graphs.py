"""Small random networks, and all that a reader can see of one. As a script it writes that, without speed-ups."""

import pickle
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import tlbook

SEEDS = range(10)
ROWS, STEPS, WIDTH, CLASSES = 3, 3, 5, 1000


def weights(net, *shape):
    return net.tf.Variable(net.random.normal(0, 0.5, shape).astype("f"))


def fed(net, dtype, shape, value, *wrong_values):
    placeholder = net.tf.placeholder(dtype, shape)
    net.feed[placeholder] = value
    net.odd_feeds += [{placeholder: wrong} for wrong in wrong_values]
    return placeholder


def pick(net, *choices):
    return choices[net.random.randint(len(choices))]


# Each layer takes and gives [row, step, width].
def dense(net, x):
    return net.tf.tanh(net.tf.reshape(net.tf.reshape(x, [-1, WIDTH]) @ weights(net, WIDTH, WIDTH), [-1, STEPS, WIDTH]))


def batch_norm(net, x):
    tf, pictures = net.tf, x[:, :, None]
    if pick(net, True, False):
        layer = net.tl.layers.InputLayer(pictures, name=net.name())
        return net.tl.layers.BatchNormLayer(layer, is_train=True, name=net.name()).outputs[:, :, 0]
    mean, variance = tf.nn.moments(pictures, [0, 1, 2])
    net.odd_feeds.append({mean: np.ones(WIDTH), variance: np.full(WIDTH, 4)})
    return tf.nn.batch_normalization(pictures, mean, variance, weights(net, WIDTH), weights(net, WIDTH), 1e-3)[:, :, 0]


def lrn(net, x):
    return net.tf.nn.lrn(x[:, :, None], pick(net, 0, 1, 4), 2.0, 0.3, pick(net, 0.5, 0.75), name=net.name())[:, :, 0]


def dropout(net, x):
    """Nothing that the loss reads is dropped, so that values can be compared."""
    dropped = net.tf.nn.dropout(net.tf.ones_like(x), pick(net, 0.5, np.float64(0.5)), name=net.name())
    keep = fed(net, "float32", None, 1, np.ones(WIDTH), np.ones(WIDTH + 1), 0, 2)
    net.masks.append(dropped)
    return net.tf.nn.dropout(x, keep, name=net.name())


def lstm_options(net):
    forget_bias = {"forget_bias": pick(net, 0.0, 1.0)}
    return {"cell_fn": net.tf.contrib.rnn.BasicLSTMCell, "cell_init_args": forget_bias, "n_hidden": WIDTH}


def with_state(net, layer):
    net.extra_losses += [net.tf.reduce_sum(part**2) for part in layer.final_state if pick(net, True, False)]
    for rows in (ROWS, 1):
        net.odd_feeds.append(dict.fromkeys(layer.initial_state, net.random.normal(size=(rows, WIDTH))))
    return net.tf.reshape(layer.outputs, [-1, STEPS, WIDTH])


def unrolled_lstm(net, x):
    inputs, options = net.tl.layers.InputLayer(x, name=net.name()), {"return_seq_2d": pick(net, True, False)}
    layer = net.tl.layers.RNNLayer(inputs, n_steps=STEPS, name=net.name(), **options, **lstm_options(net))
    return with_state(net, layer)


def dynamic_lstm(net, x):
    lengths = fed(net, "int32", [None], pick(net, [3, 0, 2], [1, 2, 2]), [3], [9, -1, 2], [0, 0, 0])
    inputs, options = net.tl.layers.InputLayer(x, name=net.name()), {"sequence_length": lengths, "return_last": False}
    return with_state(net, net.tl.layers.DynamicRNNLayer(inputs, name=net.name(), **options, **lstm_options(net)))


def branch(net, x):
    return net.tf.cond(fed(net, "bool", [], True, False, 2), lambda: lrn(net, x), lambda: x * 2)


def loop(net, x):
    return net.tf.map_fn(net.tf.sin, x)


def overridden_gradient(net, x):
    with net.tf.get_default_graph().gradient_override_map({"Tanh": "Identity", "LRN": "Identity"}):
        return pick(net, dense, lrn)(net, x)


def noise(net, x):
    return x + net.tf.random_normal(net.tf.shape(x), stddev=0.1)


# Each loss takes [row, width].
def squares(net, x):
    return x**2


def cross_entropy(net, x):
    logits = x @ weights(net, WIDTH, CLASSES)
    if pick(net, True, True, False):
        labels = fed(net, pick(net, "int32", "int64"), [None], [7, 0, 999], [7, 0, 1000], [-1, 0, 0], [7])
    else:
        labels = net.tf.argmax(x @ weights(net, WIDTH, CLASSES), 1)
    return net.tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits, name="entropy")


def nce(net, x):
    rows = pick(net, ROWS, ROWS, None)
    labels = fed(net, "int32", [rows, 1], [[3], [3], [19]], [[3], [3], [20]], [[3]], [[1], [2]])
    x = net.tf.reshape(x, [rows or -1, WIDTH])
    return net.tf.nn.nce_loss(weights(net, 20, WIDTH), weights(net, 20), labels, x, 4, 20)


FASTER_LAYERS = [unrolled_lstm, dynamic_lstm, batch_norm, dropout, lrn]
OTHER_LAYERS = [branch, loop, overridden_gradient, noise]
LOSSES = [squares, cross_entropy, nce]


def build(tf, tl, seed):
    from tlbook.bridge.tensorflow import graphs

    names = (f"layer{number}" for number in range(100))
    net = SimpleNamespace(tf=tf, tl=tl, random=np.random.RandomState(seed), name=names.__next__)
    net.feed, net.odd_feeds, net.masks, net.extra_losses = {}, [], [], []
    x = net.random.normal(size=(ROWS, STEPS, WIDTH))
    with_nan = np.where(x == x.max(), np.nan, x)
    net.x = hidden = fed(net, "float32", [None, STEPS, WIDTH], x, x[:1], x[0], with_nan)
    # Six seeds have two faster layers, and four have one beside something that a speed-up has to leave alone.
    other = OTHER_LAYERS[seed % 10 - 6] if seed % 10 >= 6 else pick(net, batch_norm, lrn, dropout)
    net.layers = [dense, *net.random.permutation([FASTER_LAYERS[seed % 5], other])]
    for layer in net.layers:
        hidden = layer(net, hidden)
        hidden.set_shape([None, STEPS, WIDTH])
    net.output = tf.identity(hidden, "output")
    net.loss_function = LOSSES[seed % 3]
    net.loss = tf.reduce_mean(net.loss_function(net, tf.reduce_sum(hidden**3, 1) / 9)) + sum(net.extra_losses)
    net.forward_ops = sorted(graphs.ancestors([net.loss.op]), key=lambda op: op.name)
    optimizer = pick(net, tf.train.GradientDescentOptimizer(0.01), tf.train.MomentumOptimizer(0.01, 0.9))
    pairs = [pair for pair in optimizer.compute_gradients(net.loss) if pair[0] is not None]
    net.gradients, net.step = [gradient for gradient, _ in pairs], optimizer.apply_gradients(pairs)
    return net


def outcome(action):
    """What it gives, or its error without the parts that tell of Python's stack."""
    try:
        return action()
    except Exception as error:
        message = getattr(error, "message", str(error)).split("\nOriginal stack trace")[0]
        return f"{type(error).__name__}: {re.sub(r'(?s)Detected at node.*?Node: ', '', message)}"


def observe(tf, tl, seed, folder):
    with tf.Graph().as_default() as graph:
        net = build(tf, tl, seed)
        start, variables = tf.global_variables_initializer(), tf.global_variables()
        seen = {"names": [(op.name, op.type) for op in graph.get_operations()]}

        with tf.Session() as sess:
            sess.run(start)
            seen["values"] = sess.run([net.output, net.loss], net.feed)
            seen["gradients"] = sess.run(net.gradients, net.feed)
            seen["masks"] = [np.unique(mask) for mask in sess.run(net.masks, net.feed)]
            seen["training"] = [sess.run([net.loss, net.step], net.feed)[0] for _ in range(3)], sess.run(variables)
            seen["frozen graph"] = export(tf, net, sess, folder)
            net.routes = dict(getattr(sess, "tlbook_routes", {}))
            inner = [one for op in net.forward_ops for one in op.outputs if is_comparable(tf, one)]
            for number, tensor in enumerate(inner[at] for at in net.random.permutation(len(inner))[:2]):
                value, _ = sess.run([tensor.name, net.loss], net.feed)
                feed = net.feed | {tensor.name: value * 0.5 + 0.25}
                seen[f"inner tensor {number}"] = (
                    value,
                    outcome(lambda feed=feed: sess.run([net.loss, net.gradients], feed)),
                )
            seen["unfed"] = outcome(lambda: sess.run(net.loss, dict(list(net.feed.items())[:-1])))
            for number, odd in enumerate(net.odd_feeds):
                seen[f"odd feed {number}"] = outcome(lambda odd=odd: sess.run([net.output, net.loss], net.feed | odd))
            seen["graph after running"] = [(node.name, node.op, list(node.input)) for node in sess.graph_def.node]

            seen["second order"] = outcome(lambda: sess.run(second_order(tf, net), net.feed))
    return seen, net


def second_order(tf, net):
    [slope] = tf.gradients(net.loss, tf.trainable_variables()[0])
    return [slope, tf.gradients(tf.reduce_sum(slope**2), tf.trainable_variables()[0])]


def is_comparable(tf, tensor):
    """Dropout's random numbers are not, nor is a keep probability, which brings them into play."""
    is_free = tensor.graph.is_fetchable(tensor.op) and tensor.op._control_flow_context is None
    is_array = tensor.dtype == tf.float32 and bool(tensor.shape.rank)
    return is_free and is_array and not re.search("random_uniform|Initializer|Assign", tensor.name)


def export(tf, net, sess, folder):
    folder.mkdir(parents=True)
    tf.train.Saver().save(sess, str(folder / "model"))
    frozen = tf.graph_util.convert_variables_to_constants(sess, sess.graph_def, ["output"])
    (folder / "frozen.pb").write_bytes(frozen.SerializeToString())
    tf.saved_model.simple_save(sess, str(folder / "saved"), {"x": net.x}, {"output": net.output})
    feed = {tensor.name: value for tensor, value in net.feed.items()}
    (folder / "feed.pickle").write_bytes(pickle.dumps((feed, net.loss.name)))
    return [(node.name, node.op, list(node.input)) for node in frozen.node]


if __name__ == "__main__":
    tlbook.setup(device="cpu", speed_ups=False)
    import tensorflow
    import tensorlayer

    folder = Path(sys.argv[1])
    seen = [observe(tensorflow, tensorlayer, seed, folder / str(seed))[0] for seed in SEEDS]
    (folder / "seen.pickle").write_bytes(pickle.dumps(seen))
