"""Reads the pickled .npy files of 2018 without letting them run code.

A pickle names the functions that rebuild its objects. Here it gets inert stand-ins, even for NumPy's,
which would follow pointers that a crafted file supplies. Arrays are then built from the plain bytes.
"""

import collections
import pickle
from typing import IO, Any

import numpy as np

from tlbook.messages import TlbookError
from tlbook.storage.archive import object_array


class StandIn:
    """Remembers what the pickle would have passed to NumPy."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def build(self) -> Any:
        raise NotImplementedError


class Dtype(StandIn):
    def build(self) -> np.dtype:
        return np.dtype(str(self.arguments[0])).newbyteorder(self.state[1])


class Scalar(StandIn):
    def build(self) -> Any:
        dtype, content = self.arguments
        return numbers(content, dtype.build())[0]


class Array(StandIn):
    def build(self) -> Any:
        shape, dtype, is_fortran, content = self.state[-4:]
        if not isinstance(content, list):
            return numbers(content, dtype.build()).reshape(shape, order="F" if is_fortran else "C")
        items = built(content)
        return object_array(shape, items) if shape else items[0]


def numbers(content: bytes | str, dtype: np.dtype) -> np.ndarray:
    """Python 2 pickled bytes as `str`. `frombuffer` refuses any dtype that holds pointers."""
    return np.frombuffer(latin1(content) if isinstance(content, str) else content, dtype).copy()


def latin1(content: str, encoding: str = "latin1") -> bytes:
    return content.encode("latin1")


def built(value: Any) -> Any:
    if isinstance(value, StandIn):
        return value.build()
    if isinstance(value, dict):
        pairs = {built(key): built(item) for key, item in value.items()}
        return collections.Counter(pairs) if isinstance(value, collections.Counter) else pairs
    if isinstance(value, list | tuple | set):
        return type(value)(map(built, value))
    return value


ALLOWED = {
    "numpy.core.multiarray._reconstruct": Array,
    "numpy.core.multiarray.scalar": Scalar,
    "numpy.ndarray": Array,
    "numpy.dtype": Dtype,
    "_codecs.encode": latin1,
    "builtins.bytes": lambda: b"",
    "builtins.set": set,
    "collections.OrderedDict": collections.OrderedDict,
    "collections.Counter": collections.Counter,
}


class Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        full_name = f"{module.replace('numpy._core', 'numpy.core').replace('__builtin__', 'builtins')}.{name}"
        if full_name not in ALLOWED:
            raise TlbookError("weights.unsafe", name=f"{module}.{name}")
        # A new function each time: a pickle can set attributes on whatever it is handed.
        return lambda *arguments: ALLOWED[full_name](*arguments)  # type: ignore[operator]


def read(file: IO[bytes]) -> Any:
    return built(Unpickler(file, encoding="latin1").load())


def read_npy(file: IO[bytes]) -> Any:
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    _, _, dtype = read_header(file)
    if dtype.hasobject:
        return read(file)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)
