"""Finds the patients in a folder of NIfTI files, and splits them."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import nibabel
import numpy as np

from tlbook import current, datasets
from tlbook.messages import TlbookError, say
from tlbook.paths import visible_files

NIFTI = re.compile(r"\.nii(\.gz)?$", re.IGNORECASE)
MASK_ENDING = re.compile(r"[-_ .](seg|mask|label|gt)$")
MASK_FOLDER = re.compile("(mask|label|seg)s?(tr)?")
HELD_OUT = 0.15  # for validation, and as many for the test


@dataclass(frozen=True)
class Patient:
    name: str
    images: tuple[Path, ...]  # the channels, by name: for BraTS flair, t1, t1ce, t2
    mask: Path

    @property
    def n_channels(self) -> int:
        return sum(int(np.prod(opened(path).shape[3:])) for path in self.images)


def find_patients(folder: str | None) -> list[Patient]:
    """Those in the reader's folder or, for None, in the sample."""
    if folder is None:
        patients = patients_in(datasets.files("brats")[0])
        return [Patient(one.name, one.images * 4, one.mask) for one in patients]  # as many channels as BraTS has
    path = current.path_of(folder)
    patients = patients_in(path)
    say("scans.using_own", count=len(patients), path=path)
    current.note_data(path)
    return patients


def patients_in(folder: Path) -> list[Patient]:
    files = [path for path in visible_files(folder) if NIFTI.search(path.name)]
    masks = {
        path for path in files if MASK_ENDING.search(stem(path)) or MASK_FOLDER.fullmatch(path.parent.name.lower())
    }
    named = defaultdict(list)
    for mask in sorted(masks):
        named[MASK_ENDING.sub("", stem(mask))].append(mask)
    images = defaultdict(list)
    for path in sorted(set(files) - masks, key=stem):
        images[owner(path, named)].append(path)
    if unmasked := images.pop("", []):
        say("scans.no_mask", count=len(unmasked), names=", ".join(path.name for path in unmasked[:5]))
    if len(named) < 3:
        raise TlbookError("scans.too_few", path=folder, count=len(named))
    patients = []
    for name, (mask, *others) in named.items():
        if others or not images[name]:
            raise TlbookError("scans.two_masks" if others else "scans.no_image", path=mask, others=others and others[0])
        patients.append(Patient(name, tuple(images[name]), mask))
        check(patients[-1], patients[0])
    return patients


def stem(path: Path) -> str:
    return NIFTI.sub("", path.name).lower()


def owner(image: Path, names: dict[str, list[Path]]) -> str:
    """The longest name that the file's begins with, as whole words: case1_t2 is not case10's."""
    name = stem(image)
    beginnings = [name[: gap.start()] for gap in re.finditer(r"[-_ .]|$", name)]
    return next((beginning for beginning in reversed(beginnings) if beginning in names), "")


def check(patient: Patient, first: Patient) -> None:
    shape = opened(patient.mask).shape
    for image in patient.images:
        if len(shape) != 3 or opened(image).shape[:3] != shape:
            raise TlbookError(
                "scans.other_shape", path=image, shape=opened(image).shape, mask=patient.mask, wanted=shape
            )
    if patient.n_channels != first.n_channels:
        counts = {"count": patient.n_channels, "wanted": first.n_channels}
        raise TlbookError("scans.other_channels", path=patient.mask, first=first.name, **counts)


def opened(path: Path) -> nibabel.Nifti1Image:
    """Only its header is read."""
    try:
        return nibabel.load(path)  # type: ignore[return-value]
    except (OSError, EOFError, nibabel.filebasedimages.ImageFileError) as error:
        raise TlbookError("scans.unreadable", path=path, cause=error) from None


def split(patients: list[Patient]) -> tuple[list[Patient], list[Patient], list[Patient]]:
    """Training, validation and test patients. The order is mixed, and the same on every computer."""
    mixed = sorted(patients, key=lambda patient: hashlib.sha256(patient.name.encode()).digest())
    count = max(1, round(HELD_OUT * len(mixed)))
    return mixed[2 * count :], mixed[count : 2 * count], mixed[:count]
