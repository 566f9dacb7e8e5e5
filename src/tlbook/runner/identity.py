"""What a checkpoint was trained with: its settings, its code and its files, each known by content."""

import functools
import hashlib
import itertools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tlbook import current
from tlbook.book import code_cells
from tlbook.bridge.readers_code import readers_frames
from tlbook.messages import text
from tlbook.paths import visible_files
from tlbook.runner.folders import RUNS

NOT_DATA = {".py", ".pyc", ".ipynb", ".db", ".ini"}  # the last two are what Windows leaves among pictures
MOST_NAMED = 3


class Identity:
    def __init__(self, run: current.Run, weights: list[str], data: Any, may_change: Sequence[str]) -> None:
        self.run, self.weights, self.data, self.may_change = run, weights, data, may_change

    @property
    def settings(self) -> dict[str, Any]:
        run = self.run
        chosen = {name: run.observed.namespace.get(name) for name in run.parameters if name not in self.may_change}
        network, data = " ".join(self.weights), self.data or run.settings.data
        return chosen | {"network": network, "listing": Path(run.target).stem, "data": data}

    @functools.cached_property
    def files(self) -> dict[str, dict[str, str]]:
        """For each file or folder of the reader's that is trained on: the digests, by the names inside it."""
        seen = self.run.observed
        own = [Path(name) for name, kind in seen.datasets.items() if kind == "own" and name not in seen.not_trained_on]
        return {str(path): digests_in(self.run, path) for path in ([seen.prepared_data] if seen.prepared_data else own)}

    def following(self, earlier: dict[str, Any]) -> dict[str, Any]:
        """This identity, for weights that go on from `earlier`, which may have come through later cells too."""
        code = code_digests(self.run)[: cells_reached(self.run)]
        code += earlier.get("code", [])[len(code) :]
        origin = {"began_without_digests": began_without_digests(earlier)}
        return {"settings": self.settings, "files": self.files, "code": code} | origin

    def changes_since(self, saved: dict[str, Any]) -> str:
        """In words; empty if there are none. The first checkpoints recorded only the settings."""
        now, before = self.settings, self.settings | saved["settings"]
        changed = sorted(name for name in now.keys() - {"network", "data"} if before[name] != now[name])
        changes = [f"{name}: {before[name]} -> {now[name]}" for name in changed]
        changes += itertools.islice(self.changed_files(saved.get("files", self.files)), MOST_NAMED)
        pairs = enumerate(zip(code_digests(self.run), saved.get("code", []), strict=False))
        changes += [describe_cell(self.run, index) for index, (mine, theirs) in pairs if mine != theirs][:MOST_NAMED]
        if not changes and before["network"] != now["network"]:
            old, new = (set(one["network"].split()) for one in (before, now))
            return "network: " + " -> ".join(" ".join(sorted(names)[:MOST_NAMED]) for names in (old - new, new - old))
        if not changes and before["data"] != now["data"] and not saved.get("files"):
            return text("weights.other_data", names=", ".join(self.run.observed.datasets) or now["data"])
        return ", ".join(changes)

    def changed_files(self, saved: dict[str, dict[str, str]]) -> Iterator[str]:
        """A file or folder that has only been moved or renamed is the same."""
        for mine, theirs in itertools.zip_longest(self.files, saved):
            now, before = self.files.get(mine, {}), saved.get(theirs, {})
            for name in sorted({name for name, _ in now.items() ^ before.items()}):
                yield text("weights.other_file", path=Path(mine or theirs, name))


def began_without_digests(saved: dict[str, Any]) -> bool:
    """Such training goes on under the defaults of its day: the online code's settings, and a hold-out by position."""
    return saved.get("began_without_digests", bool(saved))


def digests_in(run: current.Run, path: Path) -> dict[str, str]:
    files = [file for file in visible_files(path) if is_data(run, file, path)] if path.is_dir() else [path]
    digests = {}
    for file in files:
        with file.open("rb") as opened:
            digests[file.relative_to(path).as_posix()] = hashlib.file_digest(opened, "sha256").hexdigest()[:16]
    return digests


def is_data(run: current.Run, file: Path, folder: Path) -> bool:
    """The reader may keep the script and its runs among the data."""
    outputs = [one for one in (run.folder, run.launch_folder / RUNS) if not folder.is_relative_to(one)]
    return file.suffix.lower() not in NOT_DATA and not any(map(file.is_relative_to, outputs))


def code_digests(run: current.Run) -> list[str]:
    """The first stands for the cells that a reader has added to a notebook."""
    if run.observed.cells:
        return run.observed.cells.digests()
    return list(map(code_cells.digest, ["", *code_cells.of(run.script).values()])) if run.script else []


def cells_reached(run: current.Run) -> int | None:
    """What comes after the running cell, such as evaluation and drawing, has had no part in the weights."""
    lines = [one.f_lineno for one in readers_frames(sys._getframe()) if one.f_globals is run.observed.namespace]
    return (
        1 + sum(cell.lines.start <= lines[-1] for cell in code_cells.of(run.script)) if run.script and lines else None
    )


def describe_cell(run: current.Run, index: int) -> str:
    if run.script and index:
        cell = list(code_cells.of(run.script))[index - 1]
        return text("weights.other_code", place=run.script.place(cell.lines.start))
    cells = run.observed.cells
    code = cells.codes[index - 1] if index else "\n".join(cells.added if cells else [])
    return text("weights.other_cell", line=code_cells.first_line(code)[:60])
