"""What real typings have: other spellings, slips in evaluation and batches, several at once, and no end."""

import re

import helpers

from tlbook.blueprint import SECONDS, diff, report
from tlbook.book import catalog, plain, source

BY_HAND = """\
import numpy as np
import tensorflow as tf
import tensorlayer as tl

def dense(values, n_in, n_out, keep):
    weights = tf.Variable(tf.truncated_normal([n_in, n_out], stddev=0.1))
    return tf.matmul(tf.nn.dropout(values, keep), weights) + tf.Variable(tf.zeros([n_out]))

X, y, X_val, y_val, X_test, y_test = tl.files.load_mnist_dataset(shape=(-1, 784))
y, y_val, y_test = (np.eye(10)[labels] for labels in (y, y_val, y_test))
pixels, digits = tf.placeholder(tf.float32, [None, 784]), tf.placeholder(tf.float32, [None, 10])
keep_input, keep_hidden = tf.placeholder(tf.float32), tf.placeholder(tf.float32)
first = tf.nn.relu(dense(pixels, 784, 800, keep_input))
second = tf.nn.relu(dense(first, 800, 800, keep_hidden))
scores = dense(second, 800, 10, keep_hidden)
loss = tf.losses.softmax_cross_entropy(digits, scores)
right = tf.equal(tf.argmax(scores, 1), tf.argmax(digits, 1))
accuracy = tf.reduce_mean(tf.cast(right, tf.float32))
step = tf.train.AdamOptimizer(1e-4).minimize(loss)
session = tf.Session()
session.run(tf.global_variables_initializer())
off = {keep_input: 1, keep_hidden: 1}
n_batches = 100
for epoch in range(500):
    for k in range(n_batches):
        rows = slice(500 * k, 500 * (k + 1))
        session.run(step, {pixels: X[rows], digits: y[rows], keep_input: 0.8, keep_hidden: 0.5})
    for images, labels in tl.iterate.minibatches(X_val, y_val, 100):
        print(session.run(accuracy, {pixels: images, digits: labels, **off}))
print(session.run(accuracy, {pixels: X_test, digits: y_test, **off}))
"""
REGRESSION = """\
import numpy as np, tensorflow as tf, tensorlayer as tl
points, heights = tf.placeholder(tf.float32, [None, 1]), tf.placeholder(tf.float32, [None, 1])
curve = tl.layers.DenseLayer(tl.layers.InputLayer(points), 12, tf.nn.relu, name="a")
curve = tl.layers.DenseLayer(tl.layers.DenseLayer(curve, 30, tf.nn.relu, name="b"), 1, name="c")
fitting = tf.train.GradientDescentOptimizer(0.3).minimize(tl.cost.mean_squared_error(curve.outputs, heights))
with tf.Session() as s:
    s.run(tf.initialize_all_variables())
    s.run(fitting, {points: np.ones([9, 1]), heights: np.ones([9, 1])})
"""
LOSS = "tf.losses.softmax_cross_entropy(digits, scores)"


def shown(listing_id):
    return plain.script(source.read(catalog.find(listing_id).path), {})


def judged(folder, code, cases, reference=None):
    """Each case is pairs of a text and what is typed for it."""
    paths = []
    for name, changes in cases.items():
        typed = code
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in typed, old
            typed = typed.replace(old, new, 1)
        paths.append(helpers.write(folder / f"{name}.py", typed))
    return dict(zip(cases, map(report.as_json, diff.diff(paths, reference, [], SECONDS)), strict=True))


def said(result):
    return [f"{one['line']}: {one['what']}" for one in result["differences"]] or result["verdict"]


def line_of(code, part):
    return code[: code.index(part)].count("\n") + 1


def test_a_perceptron_in_plain_tensorflow(tmp_path):
    cases = {
        "right": (),
        "formula": (LOSS, "-tf.reduce_mean(tf.reduce_sum(digits * tf.nn.log_softmax(scores), 1))"),
        "counted": ("n_batches = 100", "n_batches = len(X) // 500"),
        "size": ("784, 800,", "784, 80,", "first, 800", "first, 80"),
        "start": ("stddev=0.1", "stddev=0.01"),
        "too_many": ("n_batches = 100", "n_batches = 120"),
        "one_too_many": ("n_batches = 100", "n_batches = len(X) // 500 + 1"),
        "one_batch": ("500 * k, 500 * (k + 1)", "0, 500"),
        "stale": ("pixels: images, digits: labels", "pixels: X[rows][:0 or 500], digits: y[rows]", "= 100", "= 6"),
        "other_labels": ("digits: y_test", "digits: y_val"),
        "tests_on_training": ("X_test, digits: y_test", "X, digits: y"),
        "validates_on_test": ("minibatches(X_val, y_val", "minibatches(X_test, y_test"),
        "no_test": (BY_HAND.splitlines()[-1], ""),
        "blind": ("tf.argmax(scores, 1)", "tf.argmax(digits, 1)"),
        "agrees_with_itself": ("tf.argmax(digits, 1))", "tf.argmax(scores, 1))"),
        "nan": ("n_batches = 100", "n_batches, X[:, 0] = 100, np.nan"),
    }
    results = judged(tmp_path, BY_HAND, cases, "ch02/mnist_simple")
    past_the_end = "23: the batches run past the end of the data, so the last ones are empty"
    assert {name: said(result) for name, result in results.items()} == {
        "right": "same",
        "formula": "same",
        "counted": "same",
        "size": [
            "13: DenseLayer: n_units is 80, where the reference has 800",
            "14: DenseLayer: W.shape is 80, 800, where the reference has 800, 800",
        ],
        "start": ["6: DenseLayer: W.stddev is 0.01, where the reference has 0.1"],
        "too_many": [past_the_end],
        "one_too_many": [past_the_end],
        "one_batch": ["27: every turn of the loop feeds the same batch"],
        "stale": ["29: every turn of the loop feeds the same batch"],
        "other_labels": ["30: these labels belong to other examples than the ones that are fed with them"],
        "tests_on_training": ["30: this scores the training set, where the reference scores the test set"],
        "validates_on_test": ["28: this scores the test set, where the reference scores the validation set"],
        "no_test": "cannot_tell",
        "blind": ["17: this metric does not use the network's output"],
        "agrees_with_itself": ["17: this metric computes something else than the reference's"],
        "nan": ["27: the loss or the weights become NaN in the first steps"],
    }
    assert "another size" in results["size"]["differences"][0]["effect"]
    assert "the test set is never scored" in results["no_test"]["notes"][0]


def test_several_slips_are_each_named_by_what_they_are(tmp_path):
    code = shown("ch02/mnist_simple")
    layer = {name: re.search(f"net = .*{name}.*", code)[0] for name in ("drop1", "drop2", "relu2", "drop3")}
    library_loss = (
        'tl.cost.cross_entropy(net.outputs, y_, name="cost")',
        "tf.losses.sparse_softmax_cross_entropy(y_, net.outputs)",
    )
    cases = {
        "two_in_a_gap": (layer["relu2"], "", layer["drop3"], "", "batch_size = 500", "batch_size = 50", *library_loss),
        "gap_and_size": (layer["drop2"], "", '800, act=tf.nn.relu, name="relu2', '80, act=tf.nn.relu, name="relu2'),
    }
    results = judged(tmp_path, code, cases, "ch02/mnist_simple")
    assert {name: sorted(one["what"] for one in result["differences"]) for name, result in results.items()} == {
        "two_in_a_gap": [
            "DenseLayer with 800 units is missing here",
            "batch: batch_size is 50, where the reference has 500",
            "dropout with keep 0.5 is missing here",
        ],
        "gap_and_size": [
            "DenseLayer: n_units is 80, where the reference has 800",
            "dropout with keep 0.5 is missing here",
        ],
    }


def test_a_q_table_is_compared_by_what_is_done_to_it(tmp_path):
    code = shown("ch07/frozenlake_q_table")
    update = re.search(r"Q\[state, action\] \+=.*", code)[0]
    cases = {
        "respelt": (update, "Q[state][action] = 0.15 * Q[state][action] + 0.85 * (reward + 0.99 * max(Q[next_state]))"),
        "discount": ("gamma = 0.99", "gamma = 0.9"),
        "own_square": ("Q[next_state].max()", "Q[state].max()"),
        "worst_move": ("np.argmax", "np.argmin"),
    }
    results = judged(tmp_path, code, cases)
    assert {result["reference"] for result in results.values()} == {"ch07/frozenlake_q_table"}
    assert list(map(said, results.values())) == [
        "same",
        [f"{line_of(code, 'gamma =')}: Q-table: discount is 0.9, where the reference has 0.99"],
        [f"{line_of(code, update)}: Q-table: rule is another formula, where the reference has Q-learning"],
        [f"{line_of(code, 'np.argmax')}: choice of action: prefers_the_best is False, where the reference has True"],
    ]


def test_a_file_that_stops_early_finds_its_listing_and_a_practice_file_none(tmp_path):
    code = shown("ch04/mnist_cnn")
    practice = "import tensorflow as tf\nside = tf.placeholder(tf.float32)\ntf.Session().run(tf.sqrt(side), {side: 4})"
    cases = {
        "half": (code[code.index("net = tl.layers.FlattenLayer") :], ""),
        "crashes_at_once": ("load_mnist_dataset", "load_minst_dataset"),
        "spare_placeholder": ("y_ = ", "spare = tf.placeholder(tf.int32, [7, 7])\ny_ = ", "plt.show()", "1 / 0"),
        "practice": (code, practice),
        "regression": (code, REGRESSION),
    }
    results = judged(tmp_path, code, cases)
    assert [(one["reference"], said(one)) for one in results.values()] == [
        *[("ch04/mnist_cnn", "cannot_tell")] * 3,
        *[(None, "cannot_tell")] * 2,
    ]
    assert results["regression"]["problems"] == []


def test_a_notebook_checks_the_cells_that_it_has_run(tmp_path):
    head, tail = BY_HAND.split("step = ")
    step, rest = f"step = {tail}".replace("range(500)", "range(1)").split("\n", 1)
    rest, check = rest.replace("n_batches = 100", "n_batches = 6"), "tlbook.diff('ch02/mnist_simple')"
    setup = "import tlbook; tlbook.setup(data='sample', device='cpu')"
    cells = [setup, head, "mistake", step.replace("1e-4", "1e-3") + "  # the optimizer and its rate", check]
    cells += [step + "  # the optimizer and its rate", rest, check]
    outputs = list(map(helpers.printed, helpers.execute(helpers.notebook_of(*cells), tmp_path, allow_errors=True)))
    assert "1. this notebook, cell 4, line 1: AdamOptimizer: learning_rate is 0.001" in outputs[4]
    assert outputs[7].startswith("this notebook against ch02/mnist_simple: the same computation")
    assert list(tmp_path.glob(".tlbook*")) == []
