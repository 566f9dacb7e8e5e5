"""The reports of PaddlePaddle/Paddle's threads, each by its number."""

import re

import helpers
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tlbook import paths, slots
from tlbook.messages import TlbookError

FIELDS = [
    slots.sparse_float_vector("features", 55314),
    slots.integer_sequence("first", 3),
    slots.sparse_binary_vector("tags", 4),
    slots.dense_vector("dense", 2),
    slots.integer_value("label", 2),
]
GOOD = {"features": [(7, 0.5), (9, 2)], "first": [2, 0], "tags": [3], "dense": [1, 2.5], "label": 1}
EMPTY = GOOD | {"features": [], "first": [], "tags": []}


def batch_of(*rows):
    [batch] = slots.Feeder(FIELDS).batches((tuple(row.values()) for row in rows), 10)
    return batch


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        pytest.param("first", [(55314, 1.0), (55316, 1.0)], "pairs. Yield the ids alone", id="9363 pairs"),
        pytest.param("first", [(55314, 1.0)], "pairs. Yield the ids alone", id="9363 one pair"),
        pytest.param("first", [55316], "subtract 55314", id="9363 offset"),
        pytest.param("label", 2, "subtract 1; or declare a size of 3", id="10479 label"),
        pytest.param("label", -1, "negative", id="10479 negative"),
        pytest.param("features", [(99999, 1.0)], "size of at least 100000", id="10479 id"),
        pytest.param("first", 2, "one level of nesting too few", id="332 shallow"),
        pytest.param("features", (7, 0.5), "one level of nesting too few", id="332 one pair"),
        pytest.param("first", [[2, 0]], "one level of nesting too many", id="2867 deep"),
        pytest.param("label", [1], "one level of nesting too many", id="2867 label"),
        pytest.param("features", [[(7, 0.5)]], "one level of nesting too many", id="2867 pairs"),
        ("features", [7, 9, 11], "Give each id its value"),
        ("features", [(0.5, 7)], "not a whole number"),
        ("features", [(7, float("nan"))], "NaN"),
        ("features", {7: 0.5}, "It is a dict"),
        ("dense", [1, 1e39], "beyond float32"),
        ("dense", [1], "It has 1"),
        ("tags", [0, 1, 0, 1], "np.flatnonzero"),
        ("label", "1", "'1' is not a number"),
        ("first", None, r"written \[\]"),
    ],
)
def test_a_wrong_row_is_refused_with_field_row_and_fix(name, value, fix):
    with pytest.raises(
        TlbookError, match=rf"^Row 2, field \w+\('{name}', \d+\): expected .*, and got .*{fix}"
    ) as refusal:
        batch_of(GOOD, GOOD | {name: value})
    assert repr(value) in str(refusal.value)


def test_a_feeding_that_does_not_fit():
    fields = FIELDS[1::3]
    for feeding, row, cause in [
        ({"first": 0, "lable": 1}, (), r"lacks \['label'\].*\['lable'\]"),
        ({"first": 0, "label": 0}, (), "different integers"),
        ({"first": 0, "label": 2}, ([1], 1), "expects a tuple of 3"),
        (None, [([1], 1)] * 3, "not a whole batch"),
        ({"first": 0, "label": 1}, (1, [2]), "'first' and 'label' .* swapped"),
    ]:
        with pytest.raises(TlbookError, match=cause):
            list(slots.Feeder(fields, feeding).batches([row], 1))
    [batch] = slots.Feeder(fields, {"first": 2, "label": 0}).batches(lambda: [(True, "unused", np.array([2.0]))], 5)
    assert (batch["label"].tolist(), batch["first"].ids.tolist()) == ([1], [2])


ANYTHING = st.recursive(
    st.none() | st.integers() | st.floats() | st.integers(0, 2) | st.text(max_size=1), st.lists, max_leaves=5
)


@given(name=st.sampled_from(list(GOOD)), value=ANYTHING)
def test_any_value_is_refused_by_name_or_arrives_unchanged(name, value):
    try:
        column = batch_of(GOOD | {name: value})[name]
    except TlbookError as error:
        assert f"'{name}'" in str(error)
    else:
        arrived = column if isinstance(column, np.ndarray) else column.ids
        arrived = np.column_stack([arrived, column.values]) if name == "features" else arrived
        assert np.ravel(arrived) == pytest.approx(np.ravel(np.array(value, float)), abs=1e-37, rel=1e-6)


def test_2889_an_empty_field_is_valid_and_every_kind_reaches_a_layer(tf, tl):
    from tlbook.slots.layers import Inputs, PooledEmbeddingLayer, assign_tables

    inputs = Inputs(FIELDS)
    pooled = [PooledEmbeddingLayer(inputs[field.name], 1, field.name, n_shards=2) for field in FIELDS[:3]]
    steps = tl.layers.EmbeddingInputlayer(inputs["first"], 3, 5, name="steps")
    dense = tl.layers.DenseLayer(tl.layers.InputLayer(inputs["dense"]), 3)
    train_op = tf.train.AdagradOptimizer(1).minimize(tf.add_n([tf.reduce_sum(one.outputs) for one in pooled]))
    sess = tf.Session()
    tl.layers.initialize_global_variables(sess)
    assign_tables(sess, pooled, {field.name: np.arange(field.size)[:, None] for field in FIELDS[:3]})
    feed = inputs.feed(batch_of(EMPTY, GOOD, EMPTY))
    assert np.hstack(sess.run([one.outputs for one in pooled], feed)).tolist() == [[0] * 3, [21.5, 2, 3], [0] * 3]
    assert [one.shape for one in sess.run([steps.outputs, dense.outputs], feed)] == [(3, 2, 5), (3, 3)]
    assert sess.run([train_op, pooled[0].outputs], inputs.feed(batch_of(EMPTY)))[1].tolist() == [[0]]


def test_7324_a_sparse_vector_given_to_an_embedding(tl):
    from tlbook.slots.layers import Inputs

    inputs = Inputs(FIELDS)
    for build in (
        lambda: tl.layers.EmbeddingInputlayer(inputs["tags"], 4, 2),
        lambda: tl.layers.InputLayer(inputs["tags"]),
    ):
        with pytest.raises(TlbookError, match="'tags'.*Use PooledEmbeddingLayer"):
            build()


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_10479_either_device_refuses_an_id_that_no_feeder_has_seen(device, tmp_path):
    [example] = re.findall(r"```python\n(import tlbook.*?)```", (paths.ROOT / "docs/slots.md").read_text("utf-8"), re.S)
    by_hand = """
import tensorflow as tf
[batch] = feeder.batches(reader, 2)
batch["features"].ids[1] = 1000
sess = tf.Session()
sess.run(tf.global_variables_initializer())
sess.run(net.outputs, feed_dicts[0])
sess.run(net.outputs, inputs.feed(batch))
"""
    process = helpers.tlbook(
        "run", helpers.write(tmp_path / "mine.py", example + by_hand), f"--device={device}", cwd=tmp_path
    )
    assert "Row 1, field sparse_float_vector('features', 1000): 1000 is one beyond the last" in process.stderr
