"""Runs the listings' notebooks for their outputs. A run is kept until any code or sample changes."""

import hashlib
import json
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbclient
import nbformat

from tlbook import paths
from tlbook.book.catalog import Listing

KEPT = paths.ROOT / "build/runs"
MOST_AT_ONCE = 4
REDRAWN = re.compile(r"[^\n]*\r(?!\n)")  # a progress bar's earlier states


def digest(files: list[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in files if path.suffix != ".pyc")).hexdigest()[:16]


def executed(listing: Listing) -> Any:
    """Its metrics are in its metadata. No output names a folder of this computer."""
    notebook = nbformat.read(listing.notebook, as_version=4)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        environment = os.environ | {"TLBOOK_LANG": "en", "CUDA_VISIBLE_DEVICES": "-1"}
        client = nbclient.NotebookClient(notebook, timeout=900, coalesce_streams=True)
        client.execute(cwd=str(folder), env=environment)
        [result] = folder.glob(f"runs/{listing.id.replace('/', '-')}-*/result.json")
        notebook.metadata["metrics"] = json.loads(result.read_text(encoding="utf-8"))["metrics"]
    for output in (output for cell in notebook.cells for output in cell.get("outputs", []) if "text" in output):
        output.text = REDRAWN.sub("", output.text).replace(f"{folder}{os.sep}", "").replace(f"{paths.ROOT}{os.sep}", "")
    return notebook


def run_all(listings: list[Listing]) -> dict[Listing, Any]:
    common = digest([*paths.visible_files(paths.PACKAGE), *paths.visible_files(paths.DATA), Path(__file__)])
    KEPT.mkdir(parents=True, exist_ok=True)

    def kept_or_run(listing: Listing) -> Any:
        chapter = digest(sorted(listing.path.parent.glob("*.ipynb")))  # one listing may read what another saves
        path = KEPT / f"{listing.id.replace('/', '-')}.ipynb"
        notebook = nbformat.read(path, as_version=4) if path.exists() else None
        if not notebook or notebook.metadata["made_from"] != common + chapter:
            print("Running", listing.id, flush=True)
            notebook = executed(listing)
            notebook.metadata["made_from"] = common + chapter
            with paths.atomic_write(path) as file:
                file.write(nbformat.writes(notebook).encode())
        return notebook

    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_AT_ONCE)) as pool:
        return dict(zip(listings, pool.map(kept_or_run, listings), strict=True))
