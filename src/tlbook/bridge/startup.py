"""Starts TensorFlow quietly, on the chosen device, with TensorFlow 1's behaviour."""

import contextlib
import functools
import importlib
import logging
import os
import re
import sys
import tempfile
import warnings
from collections.abc import Iterator

from tlbook import patching
from tlbook.messages import TlbookError

ENVIRONMENT = {
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",  # or one open notebook takes all of the GPU's memory
}
NOISE = re.compile("deprecated|interactive session is already active")


def start_tensorflow(device: str) -> None:
    if device == "cpu" and "tensorflow" not in sys.modules:
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    import_tensorflow()
    if device == "gpu" and not has_gpu():
        raise TlbookError("run.no_gpu")
    if device == "cpu" and has_gpu():
        raise TlbookError("run.device_fixed")


@functools.cache
def import_tensorflow() -> None:
    patching.require(patching.TENSORLAYER)
    os.environ["TF_USE_LEGACY_KERAS"] = "1"  # Keras 3 has no tf.layers and no RNN cells
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    with native_log_hidden():
        tf = importlib.import_module("tensorflow")
        logging.getLogger("tensorflow").addFilter(lambda record: not NOISE.search(record.getMessage()))
        tf.compat.v1.disable_v2_behavior()
        tf.config.experimental.enable_tensor_float_32_execution(False)  # TF32 moves losses by up to 1e-3
        has_gpu()
    # A reader can do nothing about what is deprecated in a book of 2018.
    for category in (DeprecationWarning, FutureWarning, SyntaxWarning):
        warnings.filterwarnings("ignore", category=category)
    warnings.filterwarnings("ignore", message=r"(?s).*\bis deprecated")
    warnings.filterwarnings("ignore", message="IProgress not found")  # tqdm's text bar needs no widgets


def device() -> str:
    return "gpu" if "tensorflow" in sys.modules and has_gpu() else "cpu"


@functools.cache
def has_gpu() -> bool:
    return bool(sys.modules["tensorflow"].config.list_physical_devices("GPU"))


@contextlib.contextmanager
def native_log_hidden() -> Iterator[None]:
    """TensorFlow's C++ greets on standard error before it reads its log level. Shown only if the import fails."""
    original = os.dup(2)
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 2)
        try:
            yield
        except Exception:
            log.seek(0)
            os.write(original, log.read())
            raise
        finally:
            os.dup2(original, 2)
            os.close(original)
