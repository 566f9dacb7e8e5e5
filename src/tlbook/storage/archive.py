"""tlbook's file format: an .npz of plain arrays, and JSON that says how they nest. See docs/formats.md."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from tlbook.messages import TlbookError
from tlbook.paths import atomic_write

FORMAT = 1
FORMAT_KEY = "tlbook_format"
COLLECTIONS = {"tuple": tuple, "set": set}
LONG_LIST = 100


def save(path: str | Path, value: Any) -> None:
    arrays: dict[str, Any] = {}
    tree = json.dumps(describe(value, arrays)).encode()
    arrays |= {FORMAT_KEY: np.array(FORMAT), "tree": np.frombuffer(tree, np.uint8)}
    with atomic_write(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def describe(value: Any, arrays: dict[str, Any]) -> Any:
    """`value` as JSON. Arrays go into `arrays` and are referred to by name."""

    def store(array: Any) -> str:
        name = f"array_{len(arrays)}"
        arrays[name] = array
        return name

    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"objects": [list(value.shape), [describe(item, arrays) for item in value.flat]]}
    if isinstance(value, np.ndarray):
        return {"array": store(value)}
    if isinstance(value, np.number | np.bool_):
        return describe(value.item(), arrays)
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, bytes):
        return {"bytes": value.hex()}
    if isinstance(value, dict):
        pairs = [describe(list(value), arrays), describe(list(value.values()), arrays)]
        return {"counter" if isinstance(value, Counter) else "dict": pairs}
    if isinstance(value, list):
        # A corpus is a list of millions of ids, which JSON would make slow and large.
        if len(value) > LONG_LIST and set(map(type, value)) == {int} and -(2**31) <= min(value) <= max(value) < 2**31:
            return {"ints": store(np.array(value, np.int32))}
        return [describe(item, arrays) for item in value]
    for kind, collection in COLLECTIONS.items():
        if isinstance(value, collection):
            return {kind: describe([*value], arrays)}
    raise TlbookError("weights.cannot_save", kind=type(value).__name__)


def unpack(arrays: dict[str, Any], path: str | Path) -> Any:
    if arrays[FORMAT_KEY] > FORMAT:
        raise TlbookError("weights.newer_format", path=path, version=arrays[FORMAT_KEY])
    return rebuild(json.loads(arrays["tree"].tobytes()), arrays)


def rebuild(node: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(node, list):
        return [rebuild(item, arrays) for item in node]
    if not isinstance(node, dict):
        return node
    [(kind, content)] = node.items()
    content = rebuild(content, arrays)
    match kind:
        case "array":
            return arrays[content]
        case "ints":
            return arrays[content].tolist()
        case "objects":
            return object_array(*content)
        case "bytes":
            return bytes.fromhex(content)
        case "dict" | "counter":
            pairs = dict(zip(*content, strict=True))
            return Counter(pairs) if kind == "counter" else pairs
    return COLLECTIONS[kind](content)


def object_array(shape: Any, items: list[Any]) -> np.ndarray:
    return np.fromiter(items, object, len(items)).reshape(shape)
