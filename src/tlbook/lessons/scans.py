"""Patients' scans as slices for a network, and its masks as scores. Only a few patients are in memory at a time."""

import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import matplotlib.pyplot as plt
import nibabel
import numpy as np
from scipy import ndimage

from tlbook.datasets.patients import Patient, opened
from tlbook.messages import TlbookError
from tlbook.paths import atomic_path

PATIENTS_AT_ONCE = 4  # their slices are shuffled together

Predictor = Callable[[np.ndarray], np.ndarray]


def read_volume(path: Path) -> np.ndarray:
    """As (slice, row, column, channel)."""
    try:
        values = np.asarray(opened(path).dataobj, np.float32)
    except (OSError, EOFError, zlib.error) as error:
        raise TlbookError("scans.unreadable", path=path, cause=error) from None
    return np.nan_to_num(values, copy=False).reshape(*values.shape[:3], -1).transpose(2, 1, 0, 3)  # NaN: not scanned


def read_images(patient: Patient) -> np.ndarray:
    return np.concatenate([read_volume(path) for path in patient.images], axis=3)


def read_mask(patient: Patient, label: int | None) -> np.ndarray:
    labels = read_volume(patient.mask).round()
    return labels > 0 if label is None else labels == label


def require_masks(patients: list[Patient], label: int | None) -> None:
    if not any(read_mask(patient, label).any() for patient in patients):
        raise TlbookError("scans.empty_masks", label="> 0" if label is None else label)


def resized(slices: np.ndarray, height: int, width: int) -> np.ndarray:
    if slices.shape[1:3] == (height, width):
        return slices
    zoom = (height / slices.shape[1], width / slices.shape[2])
    planes = np.moveaxis(slices, 3, 1)
    zoomed = [[ndimage.zoom(plane, zoom, order=1, mode="nearest", grid_mode=True) for plane in one] for one in planes]
    return np.moveaxis(np.array(zoomed), 1, 3)


class Scans:
    """Standardises each channel by the `training` patients alone. A mask is the `label`; for None, any label."""

    def __init__(self, training: list[Patient], size: int, label: int | None) -> None:
        self.size, self.label = size, label
        moments = []
        for patient in training:
            values = self.raw_images(patient).reshape(-1, patient.n_channels)
            moments.append([values.mean(axis=0, dtype=float), values.var(axis=0, dtype=float)])
        means, variances = np.swapaxes(moments, 0, 1)
        self.mean = means.mean(axis=0).astype(np.float32)
        self.spread = np.sqrt(variances.mean(axis=0) + means.var(axis=0) + 1e-12).astype(np.float32)
        require_masks(training, label)

    def raw_images(self, patient: Patient) -> np.ndarray:
        return read_images(patient)

    def images(self, patient: Patient) -> np.ndarray:
        return (resized(self.raw_images(patient), self.size, self.size) - self.mean) / self.spread

    def mask(self, patient: Patient) -> np.ndarray:
        return read_mask(patient, self.label)

    def slices(self, patient: Patient) -> np.ndarray:
        """With the mask as the last channel."""
        mask = resized(self.mask(patient).astype(np.float32), self.size, self.size)
        return np.concatenate([self.images(patient), mask], axis=3)

    def batches(self, patients: list[Patient], batch_size: int) -> Iterator[np.ndarray]:
        """Every slice once. The last batch may be short."""
        waiting: list[np.ndarray] = []
        for count, index in enumerate(np.random.permutation(len(patients)), 1):
            waiting += map(np.copy, self.slices(patients[index]))  # a view would keep its whole volume alive
            is_last = count == len(patients)
            if count % PATIENTS_AT_ONCE == 0 or is_last:
                np.random.shuffle(waiting)
                while len(waiting) >= (1 if is_last else batch_size):
                    yield np.array([waiting.pop() for _ in waiting[:batch_size]])

    def predicted(self, patient: Patient, predict: Predictor, batch_size: int) -> np.ndarray:
        """The network's mask, at the scan's own resolution."""
        images = self.images(patient)
        chances = np.concatenate([predict(images[at : at + batch_size]) for at in range(0, len(images), batch_size)])
        width, height, _ = opened(patient.mask).shape
        return resized(chances, height, width) > 0.5


def dice_and_iou(predicted: np.ndarray, true: np.ndarray) -> tuple[float, float]:
    """Over a patient's whole volume. Rightly finding nothing scores 1."""
    both, either = int((predicted & true).sum()), int((predicted | true).sum())
    return (2 * both / (both + either), both / either) if either else (1, 1)


def save_mask(patient: Patient, predicted: np.ndarray) -> None:
    """As NIfTI, which a viewer can lay over the scan."""
    Path("masks").mkdir(exist_ok=True)
    volume = nibabel.Nifti1Image(predicted[..., 0].T.astype(np.uint8), opened(patient.mask).affine)
    with atomic_path(Path("masks", f"{patient.name}_predicted.nii.gz")) as partial:
        nibabel.save(volume, partial)


def show_overlays(name: str, scans: Scans, patient: Patient, predicted: np.ndarray) -> None:
    show_outlines(name, scans.raw_images(patient), scans.mask(patient), predicted)


def show_outlines(name: str, images: np.ndarray, true: np.ndarray, predicted: np.ndarray) -> None:
    """Four slices of the first channel, with the true outline in green and the network's in red."""
    marked = np.flatnonzero(true.any(axis=(1, 2, 3))) if true.any() else np.arange(len(true))
    figure, grid = plt.subplots(1, 4, num=name, figsize=(12, 4), clear=True)
    for axes, index in zip(grid, marked[np.linspace(0, len(marked) - 1, 4).astype(int)], strict=True):
        axes.imshow(images[index, :, :, 0], cmap="gray", origin="lower")
        for mask, colour in ((true, "lime"), (predicted, "red")):
            axes.contour(np.pad(mask[index, :, :, 0], (0, 1)), [0.5], colors=colour, linewidths=1)
        axes.set_title(f"slice {index}")
        axes.axis("off")
    figure.suptitle("a test patient: true (green) and predicted (red)")
    plt.show()
