"""What is wrong with one field's value in one row, and the likely fix."""

import numbers
import reprlib
from typing import Any

import numpy as np

from tlbook.messages import text
from tlbook.slots.fields import Field

LARGEST = float(np.finfo(np.float32).max)


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim > 0)


def is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real | np.bool_)


def is_pair(value: Any) -> bool:
    return is_list(value) and len(value) == 2 and all(map(is_number, value))


def fault(field: Field, value: Any, first_slot: int = 0) -> str | None:
    """None for a value that fits. `first_slot` is where the field would begin in a numbering shared with others."""
    fix = shape_fault(field, value) or content_fault(field, value, first_slot)
    if fix is None:
        return None
    expected = text(f"slots.{field.kind}", size=field.size, last=field.size - 1)
    return text("slots.fault", expected=expected, came=reprlib.repr(value), fix=fix)


def shape_fault(field: Field, value: Any) -> str | None:
    if value is None:
        return text("slots.none")
    if field.kind == "integer_value":
        return text("slots.too_deep" if len(value) == 1 else "slots.is_a_sequence") if is_list(value) else None
    if not is_list(value):
        return text("slots.too_shallow" if is_number(value) else "slots.not_a_list", type=type(value).__name__)
    nested = [item for item in value if is_list(item)]
    if field.kind == "sparse_float_vector":
        if all(map(is_pair, value)):
            return None
        if nested:
            return text("slots.too_deep" if any(map(is_list, nested[0])) else "slots.needs_pairs")
        return text("slots.too_shallow" if is_pair(value) and isinstance(value[1], float) else "slots.needs_pairs")
    if nested:
        # [[3, 7]] is more likely two ids in a list too many than one pair.
        is_two_ids = len(value) == 1 and isinstance(value[0], list) and all(type(item) is int for item in value[0])
        return text("slots.has_pairs" if all(map(is_pair, value)) and not is_two_ids else "slots.too_deep")
    if field.kind == "dense_vector" and len(value) != field.size:
        return text("slots.other_length", length=len(value))
    if field.kind == "sparse_binary_vector" and len(value) == field.size > 2 and all(item in (0, 1) for item in value):
        return text("slots.is_dense")
    return None


def content_fault(field: Field, value: Any, first_slot: int) -> str | None:
    ids: Any = [value] if field.kind == "integer_value" else value
    values: Any = []
    if field.kind == "dense_vector":
        ids, values = [], value
    elif field.kind == "sparse_float_vector":
        ids, values = [pair[0] for pair in value], [pair[1] for pair in value]
    for item in (*ids, *values):
        if not is_number(item):
            return text("slots.not_a_number", item=reprlib.repr(item))
        if not abs(item) <= LARGEST:
            return text("slots.not_finite", item=item)
    for item in ids:
        if item != int(item):
            return text("slots.not_whole", item=item)
        if not 0 <= item < field.size:
            return range_fault(field, int(item), first_slot)
    return None


def range_fault(field: Field, item: int, first_slot: int = 0) -> str:
    if item < 0:
        return text("slots.negative", item=item)
    if first_slot <= item < first_slot + field.size:
        return text("slots.has_offset", item=item, offset=first_slot)
    return text("slots.counts_from_one" if item == field.size else "slots.beyond", item=item, larger=item + 1)
