"""Numba, keeping what it compiles in the user's cache folder and not beside the listing."""

from typing import Any

import numba
import numpy as np

from tlbook import paths

settings: Any = numba.config
settings.CACHE_DIR = settings.CACHE_DIR or str(paths.cache() / "numba")
# Without Python's lock, so that threads run at once; and free to add in any order, so that sums go in parallel lanes.
jit = numba.njit(nogil=True, fastmath=True, error_model="numpy", cache=True)
CACHE_LINE_BYTES = 64


@numba.njit(inline="always", cache=True)
def aligned_zeros(n_rows: int, size: int) -> np.ndarray:
    """A float32 table that begins on a cache line, so that no vector instruction has to fetch two."""
    room = np.zeros(n_rows * size + CACHE_LINE_BYTES, np.float32)
    start = -np.int64(room.ctypes.data) % CACHE_LINE_BYTES // room.itemsize
    return room[start : start + n_rows * size].reshape(n_rows, size)
