"""The folder of downloaded data. A file gets its name there only after it has passed its check."""

import os
import shutil
import tarfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

from tlbook import paths
from tlbook.datasets.download import DownloadError, download
from tlbook.datasets.manifest import DataFile, Dataset
from tlbook.messages import TlbookError, say, text, translated


def home() -> Path:
    chosen = os.environ.get("TLBOOK_DATA")
    return Path(chosen).expanduser().absolute() if chosen else paths.cache()


def whole_copy(dataset: Dataset, forms: list[DataFile], also_in: Iterable[Path] = ()) -> dict[Path, DataFile]:
    """The first of these forms that is here and passes its check, by its path; empty if there is none."""
    folders = [home() / dataset.name, *also_in] + ([dataset.sample_folder] if dataset.is_embedded_whole else [])
    for file in forms:
        for path in (folder / file.name for folder in folders):
            if path.is_file() and not file.fault(path):
                return {path: file}
    return {}


def damage(dataset: Dataset) -> dict[Path, str]:
    stored = {home() / dataset.name / file.name: file for file in dataset.files}
    return {path: cause for path, file in stored.items() if path.is_file() and (cause := file.fault(path))}


def state(dataset: Dataset) -> str:
    copies = [whole_copy(dataset, forms) for forms in dataset.parts()]
    if not copies or not all(copies):
        return "damaged" if damage(dataset) else "incomplete" if any(copies) else "missing"
    return "verified" if all(file.digest for copy in copies for file in copy.values()) else "unverified"


def lacking(dataset: Dataset) -> list[str]:
    """The names of the files that would complete it."""
    return [
        next((file for file in forms if file.inside), forms[0]).name
        for forms in dataset.parts()
        if not whole_copy(dataset, forms)
    ]


def fetch(dataset: Dataset, also_in: Iterable[Path] = ()) -> dict[Path, DataFile]:
    if not dataset.files:
        raise TlbookError("data.own_copy_only", title=translated(dataset.title), page=dataset.page)
    found: dict[Path, DataFile] = {}
    for forms in dataset.parts():
        found |= whole_copy(dataset, forms, also_in) or download_part(dataset, forms)
    return found


def download_part(dataset: Dataset, forms: list[DataFile]) -> dict[Path, DataFile]:
    own_mirror = os.environ.get("TLBOOK_MIRROR")
    for file in forms:
        for mirror in [f"{own_mirror.rstrip('/')}/{dataset.name}/"] if own_mirror else file.mirrors:
            path = writable_folder(dataset) / file.name
            try:
                download(mirror + file.name, path, file.fault)
            except DownloadError as error:
                say("data.mirror_failed", cause=error)
            else:
                return {path: file}
    urls = ", ".join(mirror + file.name for file in forms for mirror in file.mirrors)
    raise TlbookError("data.download_failed", name=dataset.name, file=forms[0].name, urls=urls or dataset.page)


def add(candidates: list[Dataset], given: Path) -> Dataset:
    """Copies in a file that the reader obtained. Browsers rename files, so one with a digest is known by that."""
    causes = {}
    for dataset, file in [(one, its_file) for one in candidates for its_file in one.files]:
        if file.digest or file.name == given.name:
            causes[file.name] = file.fault(given)
            if not causes[file.name]:
                with paths.atomic_write(writable_folder(dataset) / file.name) as copy, given.open("rb") as original:
                    shutil.copyfileobj(original, copy)
                return dataset
    cause = causes.get(given.name) or text("data.none_of_them", files=", ".join(causes))
    raise TlbookError("data.not_that_file", path=given, cause=cause)


def files_to_add(candidates: list[Dataset], folder: Path) -> list[Path]:
    """Those in a folder and its subfolders that have a wanted file's name, or its content under another name."""
    wanted = [file for dataset in candidates for file in dataset.files]

    def is_meant(path: Path, file: DataFile) -> bool:
        is_worth_reading = file.digest and (file.size or path.suffix == Path(file.name).suffix)
        return path.name == file.name or bool(is_worth_reading and not file.fault(path))

    return [path for path in paths.visible_files(folder) if any(is_meant(path, file) for file in wanted)]


def unpacked(archive: Path) -> Path:
    """A folder with a zip or tar file's contents: beside it or, if that is read-only, in the user's cache."""
    folder = archive.with_suffix("")
    if not folder.is_dir() and paths.write_fault(archive.parent):
        folder = paths.cache() / "unpacked" / folder.name
    if not folder.is_dir():
        say("data.unpacking", path=archive)
        with paths.atomic_folder(folder) as whole:
            extract(archive, whole)
    return folder


def extract(archive: Path, folder: Path) -> None:
    if zipfile.is_zipfile(archive):
        shutil.unpack_archive(archive, folder, "zip")
    elif tarfile.is_tarfile(archive):
        shutil.unpack_archive(archive, folder, "tar", filter="data")


def writable_folder(dataset: Dataset) -> Path:
    folder = home() / dataset.name
    if cause := paths.write_fault(folder):
        raise TlbookError("data.cannot_store", path=folder, cause=cause)
    return folder
