"""`blueprint.comparison` on blueprints that are written out here, so without TensorFlow."""

import helpers
import pytest

from tlbook.blueprint.comparison import blame, compare, facts
from tlbook.blueprint.model import Blueprint, CallSite, Count, Node, Phase, TypedValue


def site(line, **typed):
    """Each value is typed on the call's own line, or is (value, line)."""
    pairs = {name: value if isinstance(value, tuple) else (value, line) for name, value in typed.items()}
    values = [TypedValue(value, at, "", (name,), () if at == line else (line,)) for name, (value, at) in pairs.items()]
    return CallSite(line, "", line, tuple(values))


def dense(line, name, units, typed_on=None):
    call = site(line, n_units=(units, typed_on or line))
    return Node("layer", "DenseLayer", call, {"n_units": units}, variables=[f"{name}/W"], label=name)


def dropout(line, keep):
    return Node("call", "dropout", site(line, keep=keep), {"keep": keep}, label="drop")


def op(line, kind, digest=None):
    return Node("op", kind, site(line), size=1, digest=digest)


def network(*layers, rate=0.1, frozen=(), epochs=10, kind="training"):
    """A chain from an input on line 1 to an optimizer on line 20."""
    trained = [name for layer in layers for name in layer.variables if name not in frozen]
    adam = Node("optimizer", "Adam", site(20, learning_rate=rate), {"learning_rate": rate}, variables=trained)
    nodes = [Node("input", "float input", site(1)), *layers, adam]
    for index, node in enumerate(nodes[1:]):
        node.inputs = [index]
    return Blueprint(nodes, [Phase(kind, len(nodes) - 1, site(22))], [Count("length", epochs, site(21))], trained)


def usual(**changes):
    parts = {"first": dense(2, "a", 800), "drop": dropout(3, 0.5), "last": dense(4, "b", 10), "loss": op(5, "Mean")}
    return [part for part in (parts | changes).values() if part]


def found(mine, theirs=None):
    return [(one.signature, one.place.line) for one in compare(mine, theirs or network(*usual())).findings]


def test_names_and_lines_make_no_difference():
    assert found(network(dense(7, "x", 800), dropout(8, 0.5), dense(9, "y", 10), op(10, "Mean"))) == []


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"first": dense(2, "a", 80)}, ("fact DenseLayer n_units: 80 / 800", 2)),
        ({"first": dense(2, "a", 80, typed_on=15)}, ("fact DenseLayer n_units: 80 / 800", 15)),
        ({"drop": dropout(3, 0.8)}, ("fact dropout keep: 0.8 / 0.5", 3)),
        ({"drop": None}, ("missing DenseLayer: None / dropout", 4)),
        ({"loss": op(5, "Sum")}, ("type Mean act: Sum / Mean", 5)),
        ({"extra": op(6, "Square")}, ("extra Adam: Square / None", 6)),
    ],
)
def test_one_slip_is_one_finding_at_its_line(changes, expected):
    assert found(network(*usual(**changes))) == [expected]


def test_a_dropout_that_keeps_everything_is_no_layer():
    assert found(network(*usual(idle=dropout(6, 1)))) == []


def test_expressions_with_the_same_values_are_the_same():
    reference = network(*usual(loss=op(5, "Mean", [2.0, 3.0])))
    assert found(network(*usual(loss=op(5, "Sum"), divided=op(5, "RealDiv", [2.0, 3.0]))), reference) == []
    assert found(network(*usual(loss=op(5, "Sum"), divided=op(5, "RealDiv", [4.0, 6.0]))), reference) != []


def test_the_optimizers_rate_and_variables():
    assert found(network(*usual(), rate=0.01)) == [("fact Adam learning_rate: 0.01 / 0.1", 20)]
    assert found(network(*usual(), frozen=["a/W"])) == [("updates: [] / ['a/W']", 20)]


def test_another_optimizer_does_not_hide_another_rate():
    mine = network(*usual())
    mine.nodes[-1] = Node(
        "optimizer", "Ftrl", site(20, learning_rate=(0.5, 15)), {"learning_rate": 0.5}, [4], mine.changed
    )
    assert found(mine) == [("fact Adam learning_rate: 0.5 / 0.1", 15), ("type Adam act: Ftrl / Adam", 20)]


def test_the_length_of_training_is_a_note_and_an_idle_optimizer_is_not_reached():
    shorter, idle = (compare(network(*usual(), **one), network(*usual())) for one in ({"epochs": 3}, {"kind": "unrun"}))
    assert (shorter.findings, [note.key for note in shorter.notes]) == ([], ["diff.other_length"])
    assert (idle.findings, [remark.key for remark in idle.unreached]) == ([], ["diff.optimizer_not_run"])


def test_facts_are_equal_within_rounding_and_a_flag_is_no_number():
    assert facts.same([0.1, 2], [0.10000000149, 2.0]) and not facts.same(0.1, 0.1001) and not facts.same(True, 1)


def test_of_two_equal_values_the_one_under_the_facts_keyword_is_blamed():
    mine, theirs = site(5, stddev=(0.5, 1), keep=(0.5, 2)), site(5, stddev=0.5, keep=0.8)
    assert blame.culprit(mine, theirs, "keep", 0.5, 0.8).line == 2


def test_comparing_imports_no_tensorflow(tmp_path):
    code = "import sys, tlbook.blueprint.comparison; print('tensorflow' in sys.modules)"
    assert helpers.succeeded(helpers.python("-c", code, cwd=tmp_path)) == "False\n"
