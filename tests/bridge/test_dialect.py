"""What 2018 code expects of TensorFlow and TensorLayer."""

import runpy
import sys

import helpers
import numpy as np
import pytest

from tlbook.messages import TlbookError


@pytest.mark.parametrize(
    ("case", "result"),
    [
        ("save_word_vectors", "restored True"),
        ("analogy_questions", "questions 1"),
        ("dropconnect", "masked True\nunmasked True"),
    ],
)
def test_a_readers_case(case, result, tl, capsys):
    runpy.run_path(str(helpers.TESTS / "reader_cases" / f"{case}.py"))
    assert f"\n{result}\n" in capsys.readouterr().out


def test_libraries_keep_the_real_tensorflow(tf):
    assert hasattr(tf, "placeholder")
    assert not hasattr(sys.modules["tensorflow"], "placeholder")
    assert sys.modules["tf_keras.src.backend"].tf is not tf


def test_every_form_of_import_works(tf):
    import tensorflow.contrib.slim as slim
    from tensorflow import placeholder
    from tensorflow.contrib.layers import l2_regularizer
    from tensorflow.python.ops import array_ops

    assert (slim, placeholder, array_ops.zeros) == (tf.contrib.slim, tf.placeholder, tf.zeros)
    assert tf.Session().run(l2_regularizer(0.5)(tf.constant([2.0]))) == 1
    with pytest.raises(ModuleNotFoundError):
        import tensorflow.contrib.nothing  # noqa: F401


def test_keras_layers_join_a_tensorlayer_network(tf, tl):
    from keras.layers import Dense

    net = tl.layers.LambdaLayer(tl.layers.InputLayer(tf.ones([1, 3])), lambda x: Dense(2, kernel_initializer="ones")(x))
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    assert sess.run(net.outputs).tolist() == [[3, 3]]


def test_a_stacked_bidirectional_layer_reads_both_directions(tf, tl):
    words = tf.placeholder(tf.float32, [1, 3, 2])
    net = tl.layers.BiDynamicRNNLayer(tl.layers.InputLayer(words), tf.contrib.rnn.BasicLSTMCell, n_hidden=4, n_layer=2)
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    first, second = (sess.run(net.outputs, {words: [[[1, 1], [1, 1], [1, last]]]}) for last in (1, 5))
    assert first.shape == (1, 3, 8)
    assert (first[0, 0] != second[0, 0]).all()  # even the forward half, through the layer beneath


def test_the_spellings_of_tensorlayer_1_7(tf, tl):
    net = tl.layers.InputLayer(tf.placeholder(tf.float32, [None, 4]))
    net = tl.layers.DenseLayer(layer=tl.layers.DropoutLayer(layer=net, name="drop"), n_units=3)
    net = tl.layers.ConcatLayer(layer=[net, net], concat_dim=1)
    assert net.outputs.shape.as_list() == [None, 6]
    assert net.all_drop == {tl.layers.set_keep["drop"]: 0.5}


def test_a_session_on_a_missing_gpu_falls_back(tf):
    with tf.device("/gpu:7"):
        two = tf.constant(1) + 1
    assert tf.Session().run(two) == 2


def test_flags_can_be_defined_twice_and_ignore_a_kernels_arguments(tf, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["kernel", "-f", "connection.json", "--model=small"])
    tf.flags.DEFINE_string("model", "large", "")
    tf.app.flags.DEFINE_string("log_dir", "first", "")
    assert tf.flags.FLAGS.model == "small"
    tf.app.flags.DEFINE_string("log_dir", "second", "")
    assert (tf.flags.FLAGS.log_dir, tf.flags.FLAGS.model) == ("second", "small")


def test_mnist_has_the_books_shapes_and_scale(tl):
    arrays = tl.files.load_mnist_dataset(shape=(-1, 28, 28, 1))
    assert [array.shape for array in arrays[::2]] == [(3000, 28, 28, 1), (1000, 28, 28, 1), (1000, 28, 28, 1)]
    assert (arrays[0].max(), arrays[0].dtype, arrays[1].dtype) == (255 / 256, np.float32, np.int32)


def test_tensorflows_own_mnist_loader(tf):
    from tensorflow.examples.tutorials.mnist import input_data

    mnist = input_data.read_data_sets("MNIST_data", one_hot=True)
    images, labels = mnist.train.next_batch(mnist.train.num_examples)
    assert (images.shape[1], images.max()) == (784, 1)
    assert labels.sum(0).tolist() == mnist.train.labels.sum(0).tolist()


def test_a_set_without_a_sample_is_not_downloaded_in_its_place(tl):
    with pytest.raises(TlbookError, match="no sample of x.tgz"):
        tl.files.maybe_download_and_extract("x.tgz", "data", "http://127.0.0.1:9/")


def test_weights_saved_one_way_and_loaded_the_other(tf, tl):
    net = tl.layers.DenseLayer(tl.layers.InputLayer(tf.zeros([1, 3])), 2)
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    saved = sess.run(net.all_params[0])
    tl.files.save_npz(net.all_params, "list", sess)
    tl.files.save_npz_dict(net.all_params, "named", sess)
    with pytest.raises(TlbookError, match="load_and_assign_npz_dict"):
        tl.files.load_and_assign_npz(sess, "named.npz", net)
    with pytest.raises(TlbookError, match=r"load_and_assign_npz\."):
        tl.files.load_and_assign_npz_dict("list.npz", sess)
    with pytest.raises(TlbookError, match=r"dense/W has shape \(3, 2\), but the saved array has shape \(2, 3\)"):
        tl.files.assign_params(sess, [saved.T], net)
    sess.run(tf.global_variables_initializer())
    tl.files.load_and_assign_npz_dict("named.npz", sess)
    assert sess.run(net.all_params[0]).tolist() == saved.tolist()


def test_weights_of_2018_load_into_a_network(tf, tl):
    net = tl.layers.DenseLayer(tl.layers.InputLayer(tf.ones([1, 3])), 2)
    sess = tf.Session()
    tl.files.load_and_assign_npz(sess, str(helpers.TESTS / "fixtures/saved_in_2018/list.npz"), net)
    assert sess.run(net.outputs).tolist() == [[6.5, 8.5]]


def test_a_recon_layer_takes_the_sigmoid_by_either_name(tf, tl):
    x = tf.placeholder(tf.float32, [None, 4])
    hidden = tl.layers.DenseLayer(tl.layers.InputLayer(x), 3, act=tf.sigmoid)
    for name, act in {"top": tf.sigmoid, "nn": tf.nn.sigmoid}.items():
        assert tl.layers.ReconLayer(hidden, x, n_units=4, act=act, name=name).outputs.op.type == "Sigmoid"


def test_an_integer_flag_may_be_infinite_and_a_threshold_nan(tf):
    import numpy as np  # as the reader's code gets it

    tf.app.flags.DEFINE_integer("train_size", np.inf, "how many pictures")
    assert min(5, tf.app.flags.FLAGS.train_size) == 5
    with np.printoptions():
        np.set_printoptions(threshold=np.nan)
        assert "..." not in str(np.zeros(2000))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a script has always needed the guard")
def test_a_pool_needs_no_main_guard_and_the_script_may_still_choose_how_it_starts(tmp_path):
    code = """
        import multiprocessing
        print("began")
        def square(x):
            return x * x
        assert multiprocessing.get_start_method(allow_none=True) is None
        with multiprocessing.Pool(2) as pool:
            assert pool.map(square, range(4)) == [0, 1, 4, 9]
        """
    output = helpers.succeeded(helpers.tlbook("run", helpers.write(tmp_path / "mine.py", code), cwd=tmp_path))
    assert output.count("began") == 1


def test_numpy_is_as_forgiving_as_in_2018(tmp_path):
    code = """
        import numpy as np
        from tensorlayer.layers import *
        sequences = np.asarray([[1, 2], [3]])
        assert sequences.shape == (2,) and not sequences == [] and sequences != [] and [] == []
        np.savez("features.npz", x=[[1, 2], [3]], y=[0, 1])
        assert np.load("features.npz")["x"].tolist() == [[1, 2], [3]]
        np.save("weights.npy", {"conv": [np.ones(2)]})
        assert np.load("weights.npy", encoding="latin1").item()["conv"][0].sum() == 2
        np.save("code.npy", {"call": print})
        np.load("code.npy")
        """
    process = helpers.tlbook("run", helpers.write(tmp_path / "mine.py", code), cwd=tmp_path)
    assert "line 10" in process.stderr and "builtins.print" in process.stderr
