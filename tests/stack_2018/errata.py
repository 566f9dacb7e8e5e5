"""Shows, on the real 2018 stack, the defects that data/errata.toml says were found or reproduced here."""

import numpy as np
import scipy.misc
import tensorflow as tf
import tensorlayer as tl


def attempt(erratum, action):
    try:
        print(erratum, "->", action())
    except Exception as error:
        print(erratum, "->", type(error).__name__, str(error).splitlines()[0])


def centres_of_two_batches():
    first, _, index = tl.nlp.generate_skip_gram_batch(list(range(100)), 20, 10, 5, 0)
    second, _, _ = tl.nlp.generate_skip_gram_batch(list(range(100)), 20, 10, 5, index)
    return sorted(set(first) | set(second))


def words_passed_by_one_batch():
    return tl.nlp.generate_skip_gram_batch(list(range(1000)), 128, 2, 1, 0)[2]


def questions_kept():
    with open("questions.txt", "w") as file:
        file.write("a b c d\n")
    return len(tl.nlp.read_analogies_file("questions.txt", {"a": 0, "b": 1, "c": 2, "d": 3}))


def run(build):
    with tf.Graph().as_default(), tf.Session() as sess:
        net, action = build()
        sess.run(tf.global_variables_initializer())
        return action(sess, net)


def word2vec():
    net = tl.layers.Word2vecEmbeddingInputlayer(tf.zeros([4], tf.int32), tf.zeros([4, 1], tf.int32), 50, 8, 3)
    return net, lambda sess, net: tl.files.save_npz(net.all_params, "vectors.npz", sess)


def dropconnect():
    net = tl.layers.DropconnectDenseLayer(tl.layers.InputLayer(tf.constant(np.ones((1, 4), np.float32))))
    return net, lambda sess, net: sess.run(net.outputs, net.all_drop)


def predictions():
    net = tl.layers.InputLayer(tf.placeholder(tf.float32, [None, 3]))
    return net, lambda sess, net: tl.utils.predict(sess, net, np.ones((300, 3)), net.outputs, net.outputs, 100).shape


def crop_offsets():
    rows = np.arange(32)[:, None].repeat(32, axis=1)
    return np.bincount([tl.prepro.crop(rows, 24, 24, is_random=True)[0, 0] for _ in range(8000)], minlength=9)


def batch_norm_by_position():
    """In training mode the outputs have a mean of 0."""
    net = tl.layers.BatchNormLayer(tl.layers.InputLayer(tf.constant([[10.0], [20.0]])), True)
    return net, lambda sess, net: sess.run(net.outputs).mean()


def statistics_after_asking():
    """Nothing is trained, and yet the moving mean leaves 0."""
    net = tl.layers.BatchNormLayer(tl.layers.InputLayer(tf.constant([[10.0], [20.0]])), is_train=True)
    return net, lambda sess, net: [sess.run(net.outputs), sess.run(net.all_params[2])][1]


def range_after_resizing():
    resized = scipy.misc.imresize(np.linspace(100.0, 150.0, 64).reshape(8, 8), (8, 8))
    return resized.min(), resized.max()


def elastic_shifts():
    """Of two calls in a row: whether each moves rows and columns alike, and whether the two are the same warp."""
    places = list(np.indices((240, 240)).astype(float))
    first, second = (tl.prepro.elastic_transform_multi(places, 720, 24, is_random=True) - places for _ in range(2))
    inner = (slice(40, 200),) * 2
    return np.allclose(first[0][inner], first[1][inner]), np.allclose(first, second)


def dice_of_nothing():
    with tf.Session() as sess:
        return sess.run(tl.cost.dice_hard_coe(tf.zeros([10, 8, 8, 1]), tf.zeros([10, 8, 8, 1]), axis=[0, 1, 2, 3]))


attempt("elastic-warp", elastic_shifts)
attempt("dice-per-batch", dice_of_nothing)
attempt("contrast-stretch", range_after_resizing)
attempt("dcgan-sample-losses", lambda: run(statistics_after_asking))
attempt("infinite-flag", lambda: tf.app.flags.DEFINE_integer("train_size", np.inf, ""))
attempt("partial-batch", lambda: sum(len(x) for x, _ in tl.iterate.minibatches(np.ones(10000), np.ones(10000), 128)))
attempt("crop-offset", crop_offsets)
attempt("batch-norm-mode", lambda: run(batch_norm_by_position))
attempt("skip-gram-gap", centres_of_two_batches)
attempt("word2vec-epochs", words_passed_by_one_batch)
attempt("analogy-reader", questions_kept)
attempt("embedding-lookup", lambda: tl.nlp.build_words_dataset(["hello"] * 2 + ["a"], 2)[2][b"hello"])
attempt("save-npz", lambda: run(word2vec))
attempt("dropconnect", lambda: run(dropconnect))
attempt("predict-batches", lambda: run(predictions))
attempt("small-integers", lambda: 255 * np.uint8(7))
