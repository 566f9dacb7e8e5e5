"""Restores `tl.files.load_*`, whose hosts are gone, through `tlbook.datasets`."""

import math
import tarfile
from pathlib import Path

import numpy as np
import tensorlayer as tl
from PIL import Image, ImageOps

from tlbook import current, datasets, paths
from tlbook.datasets import store
from tlbook.datasets.corpus import open_text8, split_words
from tlbook.datasets.download import DownloadError, download
from tlbook.datasets.idx import read_idx
from tlbook.datasets.manifest import DataFile
from tlbook.datasets.pictures import find_pictures
from tlbook.messages import TlbookError
from tlbook.patching import TENSORLAYER, patch, replace
from tlbook.storage import pickled


def folders_of_2018(path: str, name: str) -> list[Path]:
    """Where TensorLayer would have left its own download."""
    run = current.run
    return [start / path / name for start in (run.launch_folder, run.script.path.parent if run.script else Path.cwd())]


def reshaped(images: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """NumPy would gladly put two pictures into one row, and the labels would no longer fit."""
    if math.prod(shape[1:]) != images[0].size:
        raise TlbookError("data.wrong_image_shape", shape=shape, values=images[0].size)
    return images.reshape(shape)


def load_mnist_dataset(shape: tuple[int, ...] = (-1, 784), path: str = "data") -> tuple[np.ndarray, ...]:
    """Pixels are divided by 256. The validation set is the end of the training file, as large as the test set."""
    images, labels, test_images, test_labels = map(read_idx, datasets.files("mnist", folders_of_2018(path, "mnist")))
    split = len(labels) - len(test_labels)
    parts = [(images[:split], labels[:split]), (images[split:], labels[split:]), (test_images, test_labels)]
    return tuple(array for x, y in parts for array in (reshaped(x, shape) / np.float32(256), y.astype(np.int32)))


def load_cifar10_dataset(
    shape: tuple[int, ...] = (-1, 32, 32, 3), path: str = "data", plotable: bool = False, second: float = 3
) -> tuple[np.ndarray, ...]:
    """Training and test pictures, as float32 from 0 to 255."""
    files = datasets.files("cifar10", folders_of_2018(path, "cifar10"))
    parts = read_cifar10(files[0]) if len(files) == 1 else stand_in_for_cifar10(files)
    axes = (0, 2, 3, 1) if tuple(shape) == (-1, 32, 32, 3) else (0, 1, 2, 3)
    return tuple(
        array
        for images, labels in parts
        for array in (reshaped(images.transpose(axes), shape).astype(np.float32), labels.astype(np.int32))
    )


def read_cifar10(archive: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    with tarfile.open(archive) as tar:
        members = {Path(member.name).name: tar.extractfile(member) for member in tar if "_batch" in member.name}
        batches = {name: pickled.read(file) for name, file in members.items() if file}
    parts = [[batches[f"data_batch_{number}"] for number in range(1, 6)], [batches["test_batch"]]]
    return [
        (
            np.concatenate([one["data"] for one in part]).reshape(-1, 3, 32, 32),
            np.concatenate([one["labels"] for one in part]),
        )
        for part in parts
    ]


def stand_in_for_cifar10(files: list[Path]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Grey pictures of 28×28, given CIFAR-10's size and three channels."""
    images, labels, test_images, test_labels = map(read_idx, files)
    pairs = [(images, labels), (test_images, test_labels)]
    return [(np.pad(x, [(0, 0), (2, 2), (2, 2)])[:, None].repeat(3, axis=1), y) for x, y in pairs]


def load_matt_mahoney_text8_dataset(path: str = "data") -> list[str]:
    with open_text8(folders_of_2018(path, "mm_test8")) as file:
        return split_words(file)


def load_ptb_dataset(path: str = "data") -> tuple[list[int], list[int], list[int], int]:
    """Word ids for training, validation and test, and the size of the vocabulary. A line's end is a word."""
    texts: dict[str, str] = {}
    for file in datasets.files("ptb", folders_of_2018(path, "ptb")):
        texts |= {file.name: file.read_text(encoding="utf-8")} if file.suffix == ".txt" else read_ptb_archive(file)
    parts = [texts[f"ptb.{part}.txt"].replace("\n", "<eos>").split() for part in ("train", "valid", "test")]
    ids = tl.nlp.build_vocab(parts[0])
    train, valid, test = ([ids[word] for word in words] for words in parts)
    return train, valid, test, len(ids)


def read_ptb_archive(archive: Path) -> dict[str, str]:
    with tarfile.open(archive) as tar:
        members = {Path(member.name).name: tar.extractfile(member) for member in tar if "/data/ptb." in member.name}
        return {name: file.read().decode() for name, file in members.items() if file}


def load_celebA_dataset(path: str = "data") -> list[str]:
    """The pictures' paths."""
    of_2018 = [folder for folder in folders_of_2018(path, "celebA") if folder.is_dir()]
    if of_2018 and current.run.settings.data == "book":
        return list(map(str, find_pictures(of_2018[0])))
    [file] = datasets.files("celeba", folders_of_2018(path, ""))
    folder = store.unpacked(file) if file.suffix == ".zip" else stand_in_for_celeba(file, Path(path, "celebA"))
    return sorted(map(str, folder.rglob("*.jpg")))


def stand_in_for_celeba(file: Path, folder: Path) -> Path:
    """Each face fills the central 108 pixels of a picture of CelebA's size. Pictures that are there already stay."""
    if not folder.exists():
        with paths.atomic_folder(folder) as whole:
            for number, face in enumerate(np.load(file)[:100], 1):  # the other hundred are not faces
                enlarged = Image.fromarray((face * 255).astype(np.uint8)).resize((108, 108))
                ImageOps.expand(enlarged, (35, 55)).convert("RGB").save(whole / f"{number:06}.jpg", quality=95)
    return folder


def maybe_download_and_extract(
    filename: str, working_directory: str, url_source: str, extract: bool = False, expected_bytes: int | None = None
) -> str:
    """For files that datasets.toml does not know: they too arrive whole or not at all."""
    path = Path(working_directory, filename)
    if not path.exists():
        if current.run.settings.data == "sample":
            raise TlbookError("data.no_sample", name=filename)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            download(url_source + filename, path, DataFile(filename, size=expected_bytes, begins="(?!<)").fault)
        except DownloadError as error:
            raise TlbookError(
                "data.other_download_failed", url=url_source + filename, cause=error, folder=path.parent
            ) from None
        current.note_data(filename, "unverified")
    if extract:
        store.extract(path, path.parent)
    return str(path)


@patch(TENSORLAYER)
def data_loaders() -> None:
    """`tl.files.load_*_dataset` read from tlbook's data store, since their hosts are gone."""
    replace(tl.files, load_mnist_dataset, load_cifar10_dataset, load_matt_mahoney_text8_dataset, load_ptb_dataset)
    replace(tl.files, load_celebA_dataset, maybe_download_and_extract)
