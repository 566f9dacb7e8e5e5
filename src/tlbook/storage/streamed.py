"""Writes `archive.save`'s format for lists that are too long to describe in memory."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tlbook.paths import atomic_write
from tlbook.storage.archive import FORMAT, FORMAT_KEY, describe


def save_streamed(path: str | Path, value: dict[str, Any], key: str, lists: Sequence[Iterable[Any]]) -> None:
    """It loads as `value` with `lists` under `key`. Their items hold only text, numbers and lists."""
    arrays: dict[str, Any] = {FORMAT_KEY: np.array(FORMAT)}
    # The last value is an empty list, which the items go into.
    beginning, _, end = json.dumps(describe(value | {key: []}, arrays)).rpartition("[]")
    with tempfile.TemporaryFile(dir=Path(path).parent) as tree:
        tree.write(f"{beginning}[".encode())
        for number, items in enumerate(lists):
            tree.write(b",[" if number else b"[")
            tree.writelines(b"," * (index > 0) + json.dumps(item).encode() for index, item in enumerate(items))
            tree.write(b"]")
        tree.write(f"]{end}".encode())
        header = {"descr": "|u1", "fortran_order": False, "shape": (tree.tell(),)}
        tree.seek(0)
        with atomic_write(path) as file, zipfile.ZipFile(file, "w") as zipped:
            for name, array in arrays.items():
                with zipped.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
            with zipped.open("tree.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array_header_1_0(member, header)
                shutil.copyfileobj(tree, member)
