"""Saved weights, dictionaries and checkpoints. Loading a file never runs code from it."""

import pickle
import zipfile
import zlib
from pathlib import Path
from typing import Any

from tlbook.messages import TlbookError
from tlbook.storage import archive, pickled
from tlbook.storage.archive import save

__all__ = ["load", "save"]

SIGNS_OF_DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    EOFError,
    RecursionError,
    pickle.UnpicklingError,
    zipfile.BadZipFile,
    zlib.error,
)


def load(path: str | Path) -> Any:
    """What `save` wrote, or what NumPy saved in 2018: a dict for an .npz, the value itself for an .npy."""
    if not Path(path).is_file():
        raise TlbookError("weights.missing", path=path)
    with open(path, "rb") as file:
        beginning = file.read(64).lstrip()
        if beginning.startswith(b"version https://git-lfs"):
            raise TlbookError("weights.lfs_pointer", path=path)
        if beginning.startswith(b"<"):
            raise TlbookError("weights.web_page", path=path)
        file.seek(0)
        try:
            if not beginning.startswith(b"PK"):
                return pickled.read_npy(file)
            with zipfile.ZipFile(file) as zipped:
                arrays = {name.removesuffix(".npy"): pickled.read_npy(zipped.open(name)) for name in zipped.namelist()}
            return archive.unpack(arrays, path) if archive.FORMAT_KEY in arrays else arrays
        except SIGNS_OF_DAMAGE as error:
            raise TlbookError("weights.unreadable", path=path, cause=error) from None
