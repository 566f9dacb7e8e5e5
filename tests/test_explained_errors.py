import ast
import re

import helpers
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from tlbook import messages, paths
from tlbook.book.source import Source
from tlbook.cli import main
from tlbook.diagnosis import errata, explain, typos

CASES = helpers.TESTS / "reader_cases"
NETWORK = """\
import numpy as np, tensorflow as tf, tensorlayer as tl
ids, labels = tf.placeholder(tf.int32, [2], name="ids"), tf.placeholder(tf.int32, [None], name="labels")
net = tl.layers.DropoutLayer(tl.layers.EmbeddingInputlayer(ids, 5, 3), name="drop")
net = tl.layers.DenseLayer(net, 4, name="out")
cost = tl.cost.cross_entropy(net.outputs, labels, name="cost")
feed = {ids: [0, 1], labels: [0, 1], **net.all_drop}
sess, start = tf.Session(), tf.global_variables_initializer()
"""
START = "sess.run(start)\n"
SAVE = START + "saver = tf.train.Saver(); saver.save(sess, './model')\n"
AGAIN = "with tf.Graph().as_default():\n    tf.get_variable({})\n    tf.train.Saver().restore(tf.Session(), 'model')"
FROZEN = """\
frozen = tf.graph_util.convert_variables_to_constants(sess, sess.graph_def, [cost.op.name])
with tf.Graph().as_default():
    tf.import_graph_def(frozen, name="")
    """
DIVERGES = "op = tf.train.GradientDescentOptimizer(1).minimize(bad := tf.sqrt(-cost))\nsess.run([op, bad], feed)"


@pytest.mark.parametrize(
    ("code", "line", "said"),
    [
        ("sess.run(cost, feed)", 8, "run: tl.layers.initialize_global_variables"),
        (START + "op = tf.train.AdamOptimizer().minimize(cost)\nsess.run(op, feed)", 9, "Build the optimizer before"),
        (START + "sess.run(cost, {ids: [0, 1], **net.all_drop})", 9, r"placeholder labels \(mine.py, line 2\)"),
        (START + "sess.run(cost, {ids: [0, 1], labels: [0, 1]})", 9, r"line 3\).*feed_dict.update\(network.all_drop\)"),
        (START + "sess.run(cost, feed | {labels: [[0], [1]]})", 9, r"shape \(None,\), but was fed \(2, 1\)"),
        (START + "sess.run(cost, feed | {ids: [0]})", 9, "first dimension None"),
        (START + "sess.run(cost, feed | {ids: [0, 7]})", 9, "id 7 .* 5 rows"),
        (START + "sess.run(cost, feed | {labels: [0, 4]})", 9, "label 4 .* 4 units"),
        (START + DIVERGES, 10, "NaN.*sqrt at mine.py, line 9"),
        (
            START + "sess.run(tf.reshape(labels, [3]), feed)",
            9,
            "InvalidArgumentError: Input to reshape is a tensor with 2",
        ),
        ('tl.layers.DenseLayer(net, 4, name="out")', 8, "out/W already exists"),
        ("tl.layers.DenseLayer(net, n_unit=4)", 8, "Did you mean n_units?"),
        ("tl.layers.Denselayer(net)", 8, "Did you mean DenseLayer?"),
        ("tf.reduce_meen(cost)", 8, "Did you mean reduce_mean?"),
        ("sess.run(cots)", 8, "Did you mean cost?"),
        ("plt.plot()", 8, "import matplotlib.pyplot as plt"),
        ("tf.nn.sigmoid()", 8, r"sigmoid\(\) is missing a required argument: 'x'"),
        ("tl.layers.Conv2d(net, 8)", 8, "A convolution or a pooling needs pictures"),
        ("tl.layers.MaxPool2d(net)", 8, "A convolution or a pooling needs pictures"),
        ("tl.layers.DenseLayer(tl.layers.ReshapeLayer(net, [-1, 2, 2]))", 8, "Put a FlattenLayer"),
        ("sess.run(net, feed)", 8, r"a layer \(DenseLayer\).*\.outputs"),
        ("sess.run(cost, feed | {ids: [[0], [1, 2, 3]]})", 8, "ids:0 has rows of unequal length, from 1 to 3"),
        ("with tf.Graph().as_default():\n    sess.run(tf.ones(1))", 9, "before tf.reset_default_graph"),
        ("sess.close()\nsess.run(start)", 9, "The session is closed"),
        ("n = len(list(tl.iterate.minibatches([1], [1], 5)))\n1 / n", 9, "1 examples do not fill one batch"),
        ("open('a', 'w', encoding='gbk').write('天气')\ntl.nlp.read_words('a')", 9, 'encoding="gbk"'),
        ("tf.train.Saver()\nsess.run(cost, feed)", 9, "saver.restore.* do not initialise"),
        (SAVE + "saver.restore(sess, './model.meta')", 10, "only one of a checkpoint's files.*: ./model$"),
        (SAVE + "saver.restore(sess, '.')", 10, "latest_checkpoint"),
        (SAVE + "saver.restore(sess, tf.train.latest_checkpoint('other'))", 10, "path is None"),
        (SAVE + AGAIN.format("'new', [4]"), 12, "no variable new. It has these.*out/W"),
        (SAVE + AGAIN.format("'out/b', [5]"), 12, r"out/b has shape \(5,\), but the saved array has shape \(4,\)"),
        (SAVE + "tf.Variable(0, name='more')\ntf.train.Saver().restore(sess, 'model')", 11, "added after saving"),
        (START + FROZEN + "tf.Session().run(cost.name, {'ids:0': [0, 1], 'labels:0': [0, 1]})", 12, "feed 1.0"),
        (START + FROZEN + "tf.Session().run(cost.name, {'ids:0': 0})", 12, r"ids .* takes the shape \(2,\)"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_a_failure_names_the_line_the_cause_and_the_fix(code, line, said, tl, tmp_path):
    path = helpers.write(tmp_path / "mine.py", NETWORK + code)
    with pytest.raises(Exception) as failure:
        exec(compile(path.read_text(), str(path), "exec"), {"__name__": "__main__"})
    report = explain.report(failure.value.with_traceback(failure.tb.tb_next)).splitlines()
    assert report[0] == f"mine.py, line {line}"
    assert re.search(said, report[2])
    assert len(report) == 4


def test_the_explainer_changes_no_error_and_never_raises(tf, monkeypatch):
    sess, unfed = tf.Session(), tf.placeholder(tf.float32)
    with pytest.raises(ValueError, match="cannot be interpreted as a Tensor"):
        sess.run("nothing:0")
    monkeypatch.setattr("tlbook.diagnosis.session_errors.built_at", None)
    monkeypatch.setattr("tlbook.diagnosis.causes.cause_of", None)
    with pytest.raises(tf.errors.InvalidArgumentError) as failure:
        sess.run(unfed)
    assert "must feed a value" in explain.explanation(failure.value).message


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ("initialise restore use", ""),
        ("restore initialise use", "the loaded weights are lost"),
        ("initialise use", "initialised and not restored"),
        ("initialise train use", ""),
    ],
)
def test_initialising_where_one_should_restore_is_pointed_out(steps, said, tf, capsys):
    cost = tf.multiply(tf.placeholder(tf.float32, name="x"), tf.Variable(1.0), name="cost")
    tf.train.GradientDescentOptimizer(1).minimize(cost, name="train")
    (sess := tf.Session()).run(tf.global_variables_initializer())
    tf.train.Saver().save(sess, "./model")
    with tf.Graph().as_default(), tf.Session() as sess:
        saver = tf.train.import_meta_graph("model.meta")
        actions = {
            "initialise": lambda: sess.run(tf.global_variables_initializer()),
            "restore": lambda: saver.restore(sess, "./model"),
            "use": lambda: sess.run("cost:0", {"x:0": 1}),
            "train": lambda: sess.run("train", {"x:0": 1}),
        }
        for step in steps.split():
            actions[step]()
    output = capsys.readouterr().out
    assert said in output and output.count("[tlbook]") == bool(said)


def test_a_quick_runs_weights_are_named_as_such(tmp_path):
    helpers.succeeded(helpers.tlbook("run", "ch02/mnist_simple", "--quick", "--max-steps=1", "--out=q", cwd=tmp_path))
    helpers.write(tmp_path / "mine.py", "import tensorlayer as tl\ntl.files.load_npz(name='q/model.npz')")
    outputs = [helpers.succeeded(helpers.tlbook("run", "mine.py", *more, cwd=tmp_path)) for more in ([], ["--quick"])]
    assert ["was saved by a quick run" in output for output in outputs] == [True, False]


def test_a_notebook_is_told_of_slips_in_building_and_which_cells_to_run_again(tmp_path):
    inputs, layer = "x = tf.placeholder(tf.float32, [None, 2])", "net = tl.layers.DenseLayer(tl.layers.InputLayer(x))"
    cost, start = (
        "cost = tf.reduce_sum(net.outputs)",
        "sess = tf.Session(); tl.layers.initialize_global_variables(sess)",
    )
    use = "print(sess.run(cost, {x: [[0, 0]]}))"
    setup = "import tlbook; tlbook.setup(device='cpu', lang='en')\nimport tensorflow as tf, tensorlayer as tl"
    cells = ["import tensorlayer", setup, inputs, layer, cost, start, inputs, use, layer, cost, start, use]
    cells += ["tl.layers.Conv2d(net, 8)", "[][0]", "tlbook.setup(lang='zh')\ntlbook.setup(device='gpu')"]
    outputs = list(map(helpers.printed, helpers.execute(helpers.notebook_of(*cells), tmp_path, allow_errors=True)))
    assert ("Error" in outputs[0], outputs[1]) == (True, "")
    assert re.findall(r"\n    In\[(\d)\]", outputs[7]) == ["4", "5", "6"] and "feed_dict" not in outputs[7]
    assert outputs[11] == "0.0\n"
    assert re.search(r"(?s)line 1\n.*needs pictures.*tlbook.setup\(trace=True\)", outputs[12])
    assert "Traceback" in outputs[13]
    assert re.search('[\u4e00-\u9fff].*tlbook.setup\\(device="cpu"\\)', outputs[14])


def test_in_a_notebook_no_advice_is_an_option_of_the_command():
    only_for_scripts = {"too_large_to_copy", "out_of_reach", "programs_see_less", "set_needs_value"}
    topics = {path.stem for path in (paths.PACKAGE / "messages").glob("*.toml")} - {"help", "upstream", "install"}
    for topic in topics:
        for name in messages.catalogue(topic).keys() - only_for_scripts:
            for template in messages.catalogue(topic)[name].values():
                assert not re.search("--[a-z]", messages.for_a_notebook(template)), name
    assert messages.for_a_notebook("add --set encoding=gbk.") == 'add `encoding = "gbk"`.'


def test_a_mistyped_choice_lists_them_all():
    assert messages.suggestion("smaple", ["book", "sample"]) == "Did you mean sample? Choose from: book, sample."


def test_a_metric_of_nan_does_not_end_training(tf):
    weight = tf.Variable(1.0)
    step = tf.train.GradientDescentOptimizer(0.1).minimize(weight**2)
    sess = tf.Session()
    sess.run(weight.initializer)
    assert str(sess.run([step, weight * 0 / 0])[1]) == "nan"


def test_the_decoder_without_weights(tmp_path):
    process = helpers.tlbook("run", CASES / "decoder_without_weights.py", cwd=tmp_path)
    assert (process.returncode, len(process.stderr.splitlines())) == (1, 4)
    assert re.search(r"(?s)line 18\n.*assign the trained weights.*only decode noise", process.stderr)
    traced = helpers.tlbook("run", CASES / "decoder_without_weights.py", "--trace", cwd=tmp_path)
    assert "Traceback" in traced.stderr


def test_a_notebook_gets_the_explanation_too(tmp_path):
    notebook = helpers.notebook_of(
        "import tlbook; tlbook.setup(device='cpu')", NETWORK, "\n\nx = 1\nsess.run(cost, feed)"
    )
    shown = helpers.printed(helpers.execute(notebook, tmp_path, allow_errors=True)[2])
    assert re.match(r"Cell In\[3\], line 2\n    sess.run\(cost, feed\)\nThe variable .* is uninitialized", shown)
    assert len(shown.splitlines()) == 4


def test_full_width_marks_are_listed_in_one_message(tmp_path):
    process = helpers.tlbook("run", CASES / "full_width_punctuation.py", cwd=tmp_path)
    assert process.returncode == 1
    assert re.findall(r"line (\d): .* mark (.)", process.stderr) == [("4", "，"), ("5", "（")]


def repaired(code):
    source, found = typos.repaired(Source(paths.ROOT / "mine.py", code, ()))
    return source.code, [typo.line for typo in found]


def test_what_was_meant_is_repaired_and_text_is_left_alone():
    typed = 'a = “x”\nif a：\n\u3000print a, "，" # （注）\nprint "%d" % 1\n'
    assert repaired(typed) == ('a = "x"\nif a:\n print(a, "，")\nprint("%d" % 1)\n', [1, 1, 2, 3, 3, 4])


@given(st.lists(st.sampled_from([*"ab1 =(),:'\"#\\\n\n，（“”‘\u3000", "print ", "if ", "'''"])).map("".join))
def test_whatever_was_typed_a_part_that_parses_comes_back(typed):
    code, lines = repaired(typed)
    ast.parse(code)
    assert bool(lines) == bool(typos.syntax_error(typed))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("140", ["adagrad-gpu"]),
        ("float_ref", ["adagrad-gpu"]),
        ("ValueError: could not broadcast input array from shape (50,8)", ["save-npz"]),
        ("第166页", ["epoch-size", "sequence-loss-mean"]),
        ("6.4.3", ["epoch-size"]),
        ("ch07", ["pong-resume", "terminal-value", "greedy-policy"]),
        ("解码器", ["decoder-weights"]),
        ("141", []),
    ],
)
def test_errata_are_found(query, found):
    result = CliRunner().invoke(main, ["errata", query])
    assert re.findall(r"^(\S+)  \(", result.output, re.MULTILINE) == found
    assert result.exit_code == (0 if found else 1)


def test_every_erratum_that_is_cited_exists_and_is_whole():
    files = [
        path
        for folder in (paths.CHAPTERS, paths.PACKAGE)
        for path in folder.rglob("*")
        if path.suffix in (".py", ".toml")
    ]
    cited = {
        name
        for path in files
        for name in re.findall(r"[Ee]rratum ([a-z]+-[a-z0-9-]+)", path.read_text(encoding="utf-8"))
    }
    assert cited and cited <= set(errata.errata())
    for erratum in errata.errata().values():
        assert erratum.status in ("confirmed", "reported", "found")
        assert all(set(part) == {"en", "zh"} for part in (erratum.title, erratum.text, erratum.evidence))
