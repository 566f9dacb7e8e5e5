"""Numba, keeping what it compiles in the user's cache folder and not beside the listing."""

from typing import Any

import numba
import platformdirs

settings: Any = numba.config
settings.CACHE_DIR = settings.CACHE_DIR or str(platformdirs.user_cache_path("tlbook", appauthor=False) / "numba")
# Without Python's lock, so that threads run at once; and free to add in any order, so that sums go in parallel lanes.
jit = numba.njit(nogil=True, fastmath=True, error_model="numpy", cache=True)
