"""`tlbook diff`, from the outside."""

import json
import os
import shutil

import helpers
import nbformat
import psutil
import pytest

from tlbook.blueprint import stored
from tlbook.book import catalog

CASES = helpers.TESTS / "reader_cases"
SCRIPTS = helpers.TESTS / "diff" / "scripts"
TYPED = """\
import tensorflow as tf
import tensorlayer as tl

def dense(net, units, label, activation=tf.nn.relu):
    return tl.layers.DenseLayer(layer=net, n_units=units, act=activation, name=label)

hidden, classes = 800, 10
images, labels, val_images, val_labels, test_images, test_labels = tl.files.load_mnist_dataset(shape=(-1, 28, 28))
answers = tf.placeholder(tf.int32, [None])
pictures = tf.placeholder(tf.float32, [None, 28, 28])
net = tl.layers.FlattenLayer(tl.layers.InputLayer(pictures))
net = dense(tl.layers.DropoutLayer(net, 0.8, name="a"), hidden, "b")
net = dense(tl.layers.DropoutLayer(net, 0.5, name="c"), hidden, "d")
net = dense(tl.layers.DropoutLayer(net, 0.5, name="e"), classes, "f", tf.identity)
loss = -tf.reduce_sum(tf.one_hot(answers, 10) * tf.nn.log_softmax(net.outputs)) / 500
adam = tf.train.AdamOptimizer(1e-4)
step = adam.apply_gradients(adam.compute_gradients(loss))
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for epoch in range(50):
        for batch in tl.iterate.minibatches(images, labels, 500, shuffle=True):
            feed = dict(zip([pictures, answers], batch))
            feed.update(net.all_drop)
            session.run(step, feed)
        if epoch % 20 == 19:
            feed = {pictures: val_images, answers: val_labels}
            feed.update(tl.utils.dict_to_one(net.all_drop))
            print(session.run(tf.argmax(net.outputs, 1), feed))
    print(session.run(loss, {pictures: test_images, answers: test_labels, **dict.fromkeys(net.all_drop, 1)}))
"""


def diff(*arguments, cwd):
    process = helpers.tlbook("diff", *arguments, "--json", cwd=cwd)
    assert process.stderr == ""
    return process.returncode, json.loads(process.stdout)


def lines_of(result, part="differences"):
    return [entry["line"] for entry in result[part]]


@pytest.mark.parametrize("listing", catalog.with_blueprints(), ids=lambda listing: listing.id)
def test_the_stored_blueprint_is_up_to_date(listing):
    assert stored.of_listing(listing), "run python -m tlbook.generate"


def test_a_slip_in_what_map_fn_is_given_is_found(tmp_path):
    code = catalog.find("ch04/cifar10_tfrecord").path.read_text(encoding="utf-8")
    mine = helpers.write(tmp_path / "mine.py", code.replace("standardization, centres)", "standardization, -centres)"))
    status, result = diff(mine, "ch04/cifar10_tfrecord", cwd=tmp_path)
    assert (status, lines_of(result)) == (1, [code[: code.index("tf.map_fn")].count("\n") + 1])


def test_the_lstm_that_stalled(tmp_path):
    process = helpers.tlbook(
        "diff", CASES / "sequence_loss_typed.py", CASES / "sequence_loss_reference.py", cwd=tmp_path
    )
    assert process.returncode == 1
    for expected in [
        "differences: 1",
        "line 15: reduce_mean, where the reference has reduce_sum",
        "15 | cost = tf.reduce_sum(losses) / batch_size",
        "Your loss is 400 times smaller",
        "tlbook errata sequence-loss-mean",
    ]:
        assert expected in process.stdout


def test_a_class_of_readers(tmp_path):
    """Each file is one reader's own way of typing chapter 2, and has the slip that its name says."""
    slips = {
        "right": ("", ""),
        "size": ("= 800, 10", "= 80, 10"),
        "wrong_variable": ('name="c"), hidden', 'name="c"), classes'),
        "activation": ("activation=tf.nn.relu", "activation=tf.nn.elu"),
        "dropout_on": ("tl.utils.dict_to_one(net.all_drop)", "net.all_drop"),
        "dropout_off": ("feed.update(net.all_drop)", "feed.update(tl.utils.dict_to_one(net.all_drop))"),
        "validation_set": ("minibatches(images, labels", "minibatches(val_images, val_labels"),
        "decay": ("(1e-4)", "(tf.train.exponential_decay(1e-4, tf.Variable(0), 100, 0.9, staircase=True))"),
        "frozen_layer": ("compute_gradients(loss)", "compute_gradients(loss, net.all_params[2:])"),
    }
    for name, (old, new) in slips.items():
        helpers.write(tmp_path / "class" / f"{name}.py", TYPED.replace(old, new))
    status, results = diff("class", cwd=tmp_path)
    by_name = {os.path.basename(result["file"]).removesuffix(".py"): result for result in results}
    assert status == 1
    assert {result["reference"][:4] for result in results} == {"ch02"}
    assert {name: lines_of(result) for name, result in by_name.items()} == {
        "right": [],
        "size": [7],
        "wrong_variable": [13],
        "activation": [4],
        "dropout_on": [27],
        "dropout_off": [23],
        "validation_set": [21],
        "decay": [16],
        "frozen_layer": [17],
    }
    assert by_name["right"]["verdict"] == "same"
    assert "train for 50 epochs, and the reference for 500 epochs" in by_name["right"]["notes"][0]


def test_slips_that_only_larger_scripts_can_have(tmp_path):
    slips = {
        "gan": [("var_list=g_vars", "var_list=d_vars"), ("in range(2)", "in range(1)"), ("zeros_like", "ones_like")],
        "lstm": [("feed[lstm.initial_state] = state", "pass"), ("hold = 3", "hold = 5")],
        "cnn": [('"hidden/W"', '"output/W"'), (" + penalty", ""), ("net_test.outputs", "net_train.outputs")],
    }
    for script, changes in slips.items():
        code = (SCRIPTS / f"{script}.py").read_text()
        for number, (old, new) in enumerate(changes):
            helpers.write(tmp_path / script / f"{number}.py", code.replace(old, new))
        _, results = diff(script, SCRIPTS / f"{script}.py", cwd=tmp_path)
        expected = [[code[: code.index(old)].count("\n") + 1] for old, _ in changes]
        if script == "lstm":  # the state is missing from the run on the next line
            expected[0][0] += 1
        assert list(map(lines_of, results)) == expected, script


def test_the_closest_variant_is_found(tmp_path):
    code = catalog.find("ch05/word2vec").path.read_text(encoding="utf-8")
    helpers.write(tmp_path / "mine.py", code.replace('optimizer = "adagrad"', 'optimizer = "rmsprop"'))
    status, result = diff("mine.py", cwd=tmp_path)
    assert (status, result["reference"], result["variant"]) == (0, "ch05/word2vec", "optimizer=rmsprop")
    status, result = diff("mine.py", "ch05/word2vec", cwd=tmp_path)
    assert (status, "optimizer=rmsprop" in result["notes"][0]) == (1, True)
    assert diff("mine.py", "ch05/word2vec", "--set=optimizer=rmsprop", cwd=tmp_path)[0] == 0


def test_a_notebook_is_told_the_cell_and_the_line(tmp_path):
    head, tail = TYPED.replace("1e-4", "1e-3").split("adam = ")
    nbformat.write(helpers.notebook_of("%matplotlib inline", head, f"# 优化器\nadam = {tail}"), tmp_path / "我的.ipynb")
    process = helpers.tlbook("diff", "我的.ipynb", "ch02/mlp_dropout1", "--lang=zh", cwd=tmp_path)
    assert process.returncode == 1
    assert "我的.ipynb 第 3 个单元格第 2 行" in process.stdout
    assert "相差 10 倍" in process.stdout


def test_unfinished_and_broken_files_are_compared_as_far_as_they_go(tmp_path):
    half = TYPED[: TYPED.index("loss = ")]
    files = {
        "1_half": half,
        "2_half_with_a_slip": half.replace("0.8", "0.7") + "loss = tf.reduce_mean(",
        "3_never_trains": TYPED[: TYPED.index("with tf.Session")],
        "4_never_evaluates": TYPED[: TYPED.index("        if epoch")],
        "5_misspelt": TYPED.replace("AdamOptimizer", "AdamOptimiser"),
        "6_python2": TYPED.replace(
            "print(session.run(tf.argmax(net.outputs, 1), feed))", "print session.run(loss, feed)"
        ),
        "7_empty": "",
    }
    for name, code in files.items():
        helpers.write(tmp_path / f"{name}.py", code)
    shutil.copy(CASES / "full_width_punctuation.py", tmp_path)
    status, results = diff(".", "ch02/mlp_dropout1", cwd=tmp_path)
    half, with_a_slip, never_trains, never_evaluates, misspelt, python2, empty, full_width = results
    assert status == 2
    assert (with_a_slip["verdict"], lines_of(with_a_slip), lines_of(with_a_slip, "problems")) == (
        "different",
        [12],
        [15],
    )
    assert {(result["verdict"], len(result["differences"])) for result in results if result is not with_a_slip} == {
        ("cannot_tell", 0)
    }
    assert "Not reached: the training" in half["notes"][0]
    assert "line 15 is written otherwise" in never_trains["notes"][0] and "never run" in never_trains["notes"][1]
    assert "Not reached: the evaluation" in never_evaluates["notes"][0]
    assert "line 16" in misspelt["notes"][0] and "Did you mean AdamOptimizer?" in misspelt["notes"][0]
    assert "Python 2" in python2["notes"][0]
    assert "no TensorFlow computation" in empty["notes"][0]
    assert lines_of(full_width, "problems") == [4, 5]


def test_two_empty_files_are_not_the_same(tmp_path):
    helpers.write(tmp_path / "a.py", "print(1)")
    assert diff("a.py", "a.py", cwd=tmp_path)[0] == 2


def test_files_that_never_end_leave_no_process_and_no_trace(tmp_path):
    marker = f"tlbook-test-{os.getpid()}"
    starts_a_process = (
        f"import subprocess, sys\nsubprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)', '{marker}'])\n"
    )
    files = {
        "endless/1.py": starts_a_process + "open('data/x.txt', 'w').write('new')\nwhile True:\n    pass\n",
        "others/2_asks.py": "while True:\n    try:\n        input()\n    except Exception:\n        pass\n",
        "others/3_writes.py": f"open(__file__ + '.log', 'w')\nopen({str(tmp_path / 'others/data/x.txt')!r}, 'w')\n",
        "others/4_prose.py": "Dear diary, this is not Python.\n",
    }
    for name, code in (files | {"endless/data/x.txt": "old", "others/data/x.txt": "old"}).items():
        helpers.write(tmp_path / name, code)
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    endless = helpers.tlbook("diff", "endless/", "ch02/mnist_simple", "--timeout=2", cwd=tmp_path)
    others = helpers.tlbook("diff", "others/", "ch02/mnist_simple", cwd=tmp_path)  # a busy computer needs its time
    rows = [row for row in (endless.stdout + others.stdout).splitlines() if ".py " in row and "cannot tell" in row]
    causes = ["still running after 2 s", "line 3: it waits for input", "line 2: it writes to", "not valid Python"]
    assert (endless.returncode, others.returncode) == (2, 2)
    assert [cause in row for cause, row in zip(causes, rows, strict=True)] == [True] * 4, rows
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before
    assert [one for one in psutil.process_iter(["cmdline"]) if marker in (one.info["cmdline"] or [])] == []


def test_a_file_that_is_not_python(tmp_path):
    (tmp_path / "a.docx").write_bytes(b"PK\0")
    status, result = diff("a.docx", cwd=tmp_path)
    assert (status, "not a Python script" in result["notes"][0]) == (2, True)


def test_the_help_says_that_it_runs_the_file(tmp_path):
    assert "RUNS the file" in helpers.tlbook("diff", "--help", cwd=tmp_path).stdout
