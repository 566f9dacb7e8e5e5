"""Numba, keeping what it compiles in the user's cache folder and not beside the listing."""

import numba
import platformdirs

numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(
    platformdirs.user_cache_path("tlbook", appauthor=False) / "numba"
)
# Without Python's lock, so that threads run at once; and free to add in any order, so that sums go in parallel lanes.
jit = numba.njit(nogil=True, fastmath=True, error_model="numpy", cache=True)
