"""The smaller things of 2018 that a learner's script uses, and what is said of those that are not restored."""

import json
import sys

import helpers
import pytest

from tlbook.diagnosis import explain

RECORDED = helpers.TESTS / "stack_2018"


def test_what_is_restored_gives_the_values_of_the_2018_stack(tmp_path):
    script = helpers.write(tmp_path / "restored.py", (RECORDED / "restored.py").read_text())
    process = helpers.tlbook("run", script, "--device=cpu", "--", "now.json", cwd=tmp_path)
    assert helpers.succeeded(process) and process.stderr == ""
    now, then = (json.loads(path.read_bytes()) for path in (tmp_path / "now.json", RECORDED / "restored.json"))
    assert now["exact"] == then["exact"]
    for name, (variables, values) in then["close"].items():
        assert now["close"][name] == [variables, pytest.approx(values, abs=1e-5)], name


def test_old_names_are_for_the_readers_code_alone(tf):
    library = {"__name__": "library", "__file__": sys.modules["tensorflow"].__file__}
    for code in ["from time import clock", "from collections import Iterable", "from numpy import Inf"]:
        exec(code, {"__name__": "__main__"})
        with pytest.raises(ImportError):
            exec(code, library)


def test_matplotlibs_old_arguments(tf):
    import matplotlib.pyplot as plt

    figure = plt.figure()
    plt.hold(True)
    axes = plt.subplot(4 / 2, 1, 1)
    heights, _, _ = plt.hist([0, 1, 1, 4], bins=1, normed=True)
    plt.tick_params(labelbottom="off")
    assert (list(heights), axes.get_xticklabels(), plt.cm.get_cmap("gray").name) == ([0.25], [], "gray")
    assert figure.add_subplot("211") is axes
    plt.close(figure)


def test_the_tutorials_loader_takes_its_settings(tf):
    from tensorflow.contrib.learn.python.learn.datasets.mnist import read_data_sets

    whole = read_data_sets("data", dtype=tf.uint8, validation_size=0)
    assert (whole.validation.num_examples, whole.train.images.max()) == (0, 255)
    whole.train.next_batch(whole.train.num_examples + 1)
    assert whole.train.epochs_completed == 1


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("tf.estimator.ModeKeys", "tensorflow.estimator existed in 2018"),
        ("tf.contrib.rnn.GridLSTMCell", "tensorflow.contrib.rnn.GridLSTMCell existed in 2018"),
        ("from tensorflow.contrib.seq2seq import BasicDecoder", "seq2seq.BasicDecoder existed in 2018"),
        ("import tensorflow.contrib.crf.python", "tensorflow.contrib.crf existed in 2018"),
        ("tf.layers.Input", "tensorflow.layers.Input existed in 2018"),
        ("import numpy; numpy.irr", "numpy.irr existed in 2018"),
        ("from tensorlayer.layers import Dense", "TensorLayer 2, which is later than the book"),
        ("tl.layers.Dense", "The book's name for it is DenseLayer"),
        ("tl.layers.GroupNormLayer", "belongs to TensorLayer 1.11,"),
        ("import tensorlayer.models", "belongs to TensorLayer 1.11 / TensorLayer 2"),
        ("from keras import ops", "keras.ops belongs to Keras 3"),
        ("import keras; keras.random", "keras.random belongs to Keras 3"),
        ("tf.ones(1).numpy()", "TensorFlow 2's way"),
    ],
)
def test_another_versions_name_is_never_taken_for_a_misspelling(code, said, tf, tl):
    with pytest.raises((AttributeError, ImportError)) as failure:
        exec(code, {"__name__": "__main__", "tf": tf, "tl": tl})
    message = explain.explanation(failure.value).message
    assert said in message and "Did you mean" not in message
