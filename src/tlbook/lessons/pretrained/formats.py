"""The files that pretrained weights come in. Arrays come out in TensorFlow's layout."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
import safetensors.numpy
import tensorflow as tf

from tlbook import storage
from tlbook.messages import TlbookError

SUFFIXES = {".npz", ".npy", ".h5", ".safetensors", ".ckpt"}
NEVER = -1e4  # as a class's logit


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, LookupError, ValueError, safetensors.SafetensorError, tf.errors.OpError) as error:
        raise TlbookError("weights.unreadable", path=path, cause=str(error).partition("\n")[0]) from None


def from_hub(name: str) -> Path:
    from huggingface_hub import errors, hf_hub_download  # slow to import

    try:
        return Path(hf_hub_download(name, "model.safetensors"))
    except (OSError, errors.EntryNotFoundError, errors.HFValidationError) as error:
        raise TlbookError("pretrained.hub_failed", name=name, cause=type(error).__name__) from None


def in_order_of_names(path: Path) -> list[np.ndarray]:
    """The book's vgg16_weights.npz has an array for each name, and its vgg19.npy a pair."""
    saved = storage.load(path)
    return tf.nest.flatten(saved)  # which sorts a dictionary's keys


def timm_vgg(path: Path) -> list[np.ndarray]:
    with reading(path):
        saved = safetensors.numpy.load_file(path)
        numbers = sorted({int(name.split(".")[1]) for name in saved if name.startswith("features.")})
        arrays = []
        for layer in [*(f"features.{number}" for number in numbers), "pre_logits.fc1", "pre_logits.fc2", "head.fc"]:
            weight, bias = saved[f"{layer}.weight"], saved[f"{layer}.bias"]
            weight = weight.transpose(2, 3, 1, 0) if weight.ndim == 4 else weight.T  # PyTorch puts the outputs first
            arrays += [weight if layer.startswith("features") else weight.reshape(-1, len(bias)), bias]
    return arrays


def keras_layers(path: Path) -> dict[str, list[np.ndarray]]:
    """Each layer's arrays, in the file's order."""
    with reading(path), h5py.File(path) as file:
        root = file.get("model_weights", file)
        names = np.asarray(root.attrs["layer_names"], str).tolist()
        return {name: [root[name][part][()] for part in root[name].attrs["weight_names"]] for name in names}


def keras_inception(path: Path) -> list[np.ndarray]:
    """Keras stores layers by their depth, but numbers them in the order of building, which is TF-Slim's too."""
    layers = keras_layers(path)

    def numbered(kind: str) -> list[list[np.ndarray]]:
        names = [name for name in layers if name.startswith(kind)]
        return [layers[name] for name in sorted(names, key=lambda name: int(re.sub(r".*\D", "", name) or 0))]

    with reading(path):
        pairs = zip(numbered("conv2d"), numbered("batch_normalization"), strict=True)
        arrays = [array for convolution, norm in pairs for array in (*convolution, *norm)]
        weight, bias = layers["predictions"]
    return [*arrays, np.insert(weight, 0, 0, axis=1)[None, None], np.insert(bias, 0, NEVER)]  # Slim's background class


def checkpoint(path: Path) -> dict[str, np.ndarray]:
    with reading(path):
        reader = tf.train.load_checkpoint(str(path))
        return {name: reader.get_tensor(name) for name in reader.get_variable_to_shape_map()}
