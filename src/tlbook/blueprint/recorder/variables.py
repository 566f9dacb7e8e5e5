"""What a variable starts from, read off the graph so that its spelling does not matter."""

from typing import Any

import numpy as np
import tensorflow as tf

from tlbook.blueprint.recorder.calls import plain
from tlbook.bridge.tensorflow import graphs
from tlbook.bridge.tensorflow.namespace import v1

DISTRIBUTIONS = {"TruncatedNormal": "truncated_normal", "RandomStandardNormal": "normal", "RandomUniform": "uniform"}
ARITHMETIC = {"Add": np.add, "AddV2": np.add, "Sub": np.subtract, "Mul": np.multiply, "RealDiv": np.divide}
graph_numbers: dict[tf.Graph, int] = {}


def identifier(variable: tf.Operation) -> str:
    """Its name, made unique across a script's graphs."""
    number = graph_numbers.setdefault(variable.graph, len(graph_numbers))
    return f"{variable.name} (graph {number + 1})" if number else variable.name


def summary(array: Any) -> Any:
    """One number for an array that repeats it, so that its shape does not count twice."""
    values = np.ravel(array)
    if values.dtype.kind not in "biuf" or not values.size:
        return None
    if (values == values[0]).all():
        return rounded(values[0])
    return [rounded(value) for value in values] if values.size <= 16 else "array"


def rounded(number: Any) -> Any:
    """Takes the noise out of a float32: 0.10000000149 is 0.1."""
    return float(f"{number:.7g}") if isinstance(number, float | np.floating) else plain(number)


def with_draw(tensor: tf.Tensor, draw: float) -> Any:
    """The tensor's value if its random op drew `draw`; None if it is more than arithmetic on that."""
    op = tensor.op
    if op.type in DISTRIBUTIONS:
        return draw
    if op.type in ARITHMETIC:
        operands = [with_draw(operand, draw) for operand in op.inputs]
        return None if any(operand is None for operand in operands) else ARITHMETIC[op.type](*operands)
    if op.type in ("Identity", "Fill", "Cast"):
        return with_draw(op.inputs[-1], draw)
    return tf.get_static_value(tensor)


def facts_of(op: tf.Operation) -> dict[str, Any]:
    variables = op.graph.get_collection(v1.GraphKeys.GLOBAL_VARIABLES)
    variable = next((variable for variable in variables if variable.op is op), None)
    if variable is None:
        return {}
    start = variable.initial_value
    facts: dict[str, Any] = {"shape": variable.shape.as_list()}
    random = [DISTRIBUTIONS[source.type] for source in graphs.ancestors([start.op]) if source.type in DISTRIBUTIONS]
    at_zero, at_one = (
        None if value is None else summary(value) for value in (with_draw(start, 0), with_draw(start, 1))
    )
    if not random:
        return facts | {"initializer": "constant", "value": at_zero}
    facts["initializer"] = min(random)
    if not (isinstance(at_zero, int | float) and isinstance(at_one, int | float)):
        return facts
    if facts["initializer"] == "uniform":
        return facts | {"minval": at_zero, "maxval": at_one}
    return facts | {"mean": at_zero, "stddev": float(f"{at_one - at_zero:.4g}") if at_zero else at_one}
