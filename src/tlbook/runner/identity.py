"""What a checkpoint was trained with: its settings, its code and its files, each known by content."""

import functools
import hashlib
import itertools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tlbook import code_cells, current
from tlbook.bridge.readers_code import readers_frames
from tlbook.messages import text
from tlbook.paths import visible_files
from tlbook.runner.folders import RUNS

NOT_DATA = {".py", ".pyc", ".ipynb", ".db", ".ini"}  # the last two are what Windows leaves among pictures
MOST_NAMED = 3


class Identity:
    def __init__(self, weights: list[str], data: Any, may_change: Sequence[str]) -> None:
        self.weights, self.data, self.may_change = weights, data, may_change

    @property
    def settings(self) -> dict[str, Any]:
        run = current.run
        chosen = {name: run.namespace.get(name) for name in run.parameters if name not in self.may_change}
        network, data = " ".join(self.weights), self.data or run.settings.data
        return chosen | {"network": network, "listing": Path(run.target).stem, "data": data}

    @functools.cached_property
    def files(self) -> dict[str, dict[str, str]]:
        """For each file or folder of the reader's that is trained on: the digests, by the names inside it."""
        run = current.run
        own = [Path(name) for name, kind in run.datasets.items() if kind == "own" and name not in run.not_trained_on]
        return {str(path): digests_in(path) for path in ([run.prepared_data] if run.prepared_data else own)}

    def following(self, earlier: dict[str, Any]) -> dict[str, Any]:
        """This identity, for weights that go on from `earlier`, which may have come through later cells too."""
        code = code_digests()[: cells_reached()]
        code += earlier.get("code", [])[len(code) :]
        # Click models that began without digests were trained on all but every tenth row, and have to go on so.
        hold_out = earlier.get("hold_out", "by position" if earlier else "by content")
        return {"settings": self.settings, "files": self.files, "code": code, "hold_out": hold_out}

    def changes_since(self, saved: dict[str, Any]) -> str:
        """In words; empty if there are none. The first checkpoints recorded only the settings."""
        now, before = self.settings, self.settings | saved["settings"]
        changes = [
            f"{name}: {before[name]} -> {now[name]}"
            for name in now.keys() - {"network", "data"}
            if before[name] != now[name]
        ]
        changes = sorted(changes) + list(
            itertools.islice(self.changed_files(saved.get("files", self.files)), MOST_NAMED)
        )
        pairs = enumerate(zip(code_digests(), saved.get("code", []), strict=False))
        changes += [describe_cell(index) for index, (mine, theirs) in pairs if mine != theirs][:MOST_NAMED]
        if not changes and before["network"] != now["network"]:
            old, new = (set(one["network"].split()) for one in (before, now))
            changes = [
                f"network: {' '.join(sorted(old - new)[:MOST_NAMED])} -> {' '.join(sorted(new - old)[:MOST_NAMED])}"
            ]
        if not changes and before["data"] != now["data"] and not saved.get("files"):
            changes = [text("weights.other_data", names=", ".join(current.run.datasets) or now["data"])]
        return ", ".join(changes)

    def changed_files(self, saved: dict[str, dict[str, str]]) -> Iterator[str]:
        """A file or folder that has only been moved or renamed is the same."""
        for mine, theirs in itertools.zip_longest(self.files, saved):
            now, before = self.files.get(mine, {}), saved.get(theirs, {})
            for name in sorted(now.keys() | before.keys()):
                if now.get(name) != before.get(name):
                    yield text("weights.other_file", path=Path((mine if name in now else theirs or mine), name))


def digests_in(path: Path) -> dict[str, str]:
    files = [file for file in visible_files(path) if is_data(file, path)] if path.is_dir() else [path]
    digests = {}
    for file in files:
        with file.open("rb") as opened:
            digests[file.relative_to(path).as_posix()] = hashlib.file_digest(opened, "sha256").hexdigest()[:16]
    return digests


def is_data(file: Path, folder: Path) -> bool:
    """The reader may keep the script and its runs among the data."""
    outputs = [one for one in (current.run.folder, current.run.launch_folder / RUNS) if not folder.is_relative_to(one)]
    return file.suffix.lower() not in NOT_DATA and not any(map(file.is_relative_to, outputs))


def code_digests() -> list[str]:
    """The first stands for the cells that a reader has added to a notebook."""
    run = current.run
    if run.cells:
        return run.cells.digests()
    return list(map(code_cells.digest, ["", *code_cells.of(run.script).values()])) if run.script else []


def cells_reached() -> int | None:
    """What comes after the running cell, such as evaluation and drawing, has had no part in the weights."""
    if not (script := current.run.script):
        return None
    lines = [
        frame.f_lineno for frame in readers_frames(sys._getframe()) if frame.f_code.co_filename == str(script.path)
    ]
    return 1 + sum(cell.lines.start <= lines[-1] for cell in code_cells.of(script)) if lines else None


def describe_cell(index: int) -> str:
    run = current.run
    if run.script and index:
        cell = list(code_cells.of(run.script))[index - 1]
        return text("weights.other_code", place=run.script.place(cell.lines.start))
    code = run.cells.codes[index - 1] if index else "\n".join(run.cells.added) if run.cells else ""
    first_line = next((line for line in code.split("\n") if line.strip() and not line.startswith("#")), "")
    return text("weights.other_cell", line=first_line[:60])
