"""Pretrained classifiers' weights, from wherever they come, with the preparation of pictures that each set needs."""

import dataclasses
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tlbook import current, datasets
from tlbook.bridge.tensorlayer.weights import assign
from tlbook.datasets import clothes
from tlbook.datasets.pictures import read_picture, read_square
from tlbook.lessons.pretrained import formats
from tlbook.messages import TlbookError, say
from tlbook.paths import DATA

VGG_BLOCKS = {"vgg16": (2, 2, 3, 3, 3), "vgg19": (2, 2, 4, 4, 4)}
IMAGENET_MEAN = (123.68, 116.779, 103.939)
TORCHVISION_MEAN, TORCHVISION_SPREAD = 255 * np.array([0.485, 0.456, 0.406]), 255 * np.array([0.229, 0.224, 0.225])
STAND_IN_SIZES = {"vgg16": 32, "vgg19": 32, "inception_v3": 75}
NO_AUXILIARY = {"create_aux_logits": False}
NARROW = {"depth_multiplier": 0.05, "min_depth": 8} | NO_AUXILIARY  # the stand-in Inception's


def imagenet_names() -> list[str]:
    return (DATA / "imagenet/names.txt").read_text(encoding="utf-8").splitlines()


@dataclass
class Weights:
    source: str
    arrays: list[np.ndarray] | dict[str, np.ndarray] | None  # in the layers' order, or by name; None: random
    image_size: int = 224
    crop: float | None = 1  # the share of the central square to keep; None: squash the whole picture
    mean: tuple[float, ...] = IMAGENET_MEAN  # to subtract from red, green and blue
    names: list[str] = field(default_factory=imagenet_names)
    n_filters: int = 64  # of a VGG's first block, and the units of its dense layers
    n_units: int = 4096
    slim_args: dict[str, Any] = field(default_factory=dict)

    def read(self, path: Path) -> np.ndarray:
        """The picture as these weights expect it, in RGB from 0 to 255."""
        if self.crop:
            return read_square(path, self.image_size, share=self.crop)
        return np.asarray(read_picture(path).resize((self.image_size,) * 2, resample=2))  # bilinear

    def for_bgr(self) -> "Weights":
        """The same network, for pictures whose channels come the other way round."""
        if not isinstance(self.arrays, list):
            return self
        return dataclasses.replace(self, arrays=[self.arrays[0][:, :, ::-1], *self.arrays[1:]])

    def fitted_to(self, shapes: dict[str, list[int]], is_whole: bool = True) -> list[np.ndarray]:
        """An array for each of a network's variables. If it `is_whole`, every array of a list has to be used too."""
        if isinstance(self.arrays, dict):
            values = [self.arrays[name] for name in shapes if name in self.arrays]
        elif self.arrays is None:
            values = [random_array(name, shape) for name, shape in shapes.items()]
        else:
            values = self.arrays if is_whole else self.arrays[: len(shapes)]
        if len(values) != len(shapes):
            raise TlbookError("pretrained.other_network", source=self.source, found=len(values), wanted=len(shapes))
        return values

    def assign_to(self, sess: Any, variables: list[Any], is_whole: bool = True) -> None:
        assign(sess, variables, self.fitted_to({one.op.name: one.shape.as_list() for one in variables}, is_whole))


def random_array(name: str, shape: list[int]) -> np.ndarray:
    values = np.random.default_rng(0).random(shape, np.float32)
    values -= 0.5
    values *= 0.06
    return values + 1 if name.endswith("variance") else values


def load(network: str, source: str, keras_file: str = "") -> Weights:
    """`source` is a file, a model hub's name, "keras" (its hosted file, or the sample's stand-in) or "random"."""
    size = 299 if network == "inception_v3" else 224
    if source.lower() == "random" or current.run.settings.is_recording:
        say("pretrained.random")
        return Weights(source, None, size, crop=None if network == "vgg16" else 1)  # as with the book's files
    if source.lower() == "keras":
        [path] = datasets.files(keras_file or network)
        if current.run.settings.data == "sample":
            return stand_in(network, path)
    else:
        path = find(source)
        say("pretrained.using", source=source)
        current.note_data(source, "unverified")
    return inception(path) if network == "inception_v3" else vgg(path)


def find(source: str) -> Path:
    path = current.path_of(source)
    if path.is_file() or Path(f"{path}.index").is_file():  # a checkpoint's name may be the stem of its files
        return path
    if re.fullmatch(r"[\w-]+/[\w.-]+", source) and path.suffix.lower() not in formats.SUFFIXES:
        return formats.from_hub(source)
    raise TlbookError("weights.missing", path=source)


def vgg(path: Path) -> Weights:
    """Whatever the file's channel order and scale, the first layer comes to take RGB minus `mean`."""
    suffix = path.suffix.lower()
    if suffix == ".safetensors":
        arrays = formats.timm_vgg(path)
        arrays[0] = arrays[0] / TORCHVISION_SPREAD[:, None]
        return sized(Weights(str(path), arrays, crop=0.875, mean=tuple(TORCHVISION_MEAN.tolist())), arrays)
    if suffix == ".h5":
        arrays = [array for layer in formats.keras_layers(path).values() for array in layer]
    else:
        arrays = formats.in_order_of_names(path)
    if suffix == ".npz":  # Frossard's: already RGB, and the book squashes its picture
        return sized(Weights(str(path), arrays, crop=None), arrays)
    return sized(Weights(str(path), arrays), arrays).for_bgr()


def sized(weights: Weights, arrays: list[np.ndarray]) -> Weights:
    if len(arrays) < 4 or arrays[0].shape[:3] != (3, 3, 3):
        raise TlbookError("pretrained.not_a_vgg", source=weights.source)
    return dataclasses.replace(weights, n_filters=len(arrays[1]), n_units=len(arrays[-3]))


def inception(path: Path) -> Weights:
    arrays = formats.keras_inception(path) if path.suffix.lower() == ".h5" else formats.checkpoint(path)
    has_auxiliary = isinstance(arrays, dict) and any("AuxLogits" in name for name in arrays)
    return Weights(str(path), arrays, 299, slim_args={} if has_auxiliary else NO_AUXILIARY)


def stand_in(network: str, path: Path) -> Weights:
    arrays = formats.in_order_of_names(path)
    weights = Weights(str(path), arrays, STAND_IN_SIZES[network], names=clothes.NAMES, slim_args=NARROW)
    return weights if network == "inception_v3" else sized(weights, arrays)
