import ast
import re

import helpers
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from tlbook import paths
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
