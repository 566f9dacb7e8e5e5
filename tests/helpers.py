"""Runs tlbook as a user does, in a process of its own."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import nbclient
import nbformat

from tlbook.book import catalog

TESTS = Path(__file__).parent
# Taken before any test starts TensorFlow in this process, which hides the GPU from child processes.
ENVIRONMENT = os.environ | {"TLBOOK_LANG": "en", "PYTHONUTF8": "1"}


def python(*arguments, cwd, env=None, timeout=600):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=ENVIRONMENT | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )


def tlbook(*arguments, **options):
    return python("-m", "tlbook", *arguments, **options)


def succeeded(process):
    assert process.returncode == 0, process.stdout[-3000:] + process.stderr[-3000:]
    return process.stdout


def result_in(folder):
    return json.loads((folder / "result.json").read_text(encoding="utf-8"))


def write(path, code):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(code).lstrip("\n"), encoding="utf-8")
    return path


def notebook_of(*cells):
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(textwrap.dedent(cell).strip()) for cell in cells])


def execute(notebook, folder, allow_errors=False):
    """Runs the notebook in a real kernel and returns its outputs, a list for each cell."""
    client = nbclient.NotebookClient(notebook, timeout=600, allow_errors=allow_errors, kernel_name="python3")
    client.execute(cwd=str(folder), env=ENVIRONMENT)
    return [cell.get("outputs", []) for cell in notebook.cells]


def printed(outputs):
    return "".join(output.get("text", "") + "\n".join(output.get("traceback", [])) for output in outputs)


def run_extended(listing_id, code, *options, cwd):
    """Runs a listing in quick mode with `code` added to its end, which asserts what it likes."""
    listing = catalog.find(listing_id)
    script = write(cwd / "extended.py", listing.path.read_text(encoding="utf-8") + "\n# %%\n" + textwrap.dedent(code))
    quick = [f"--set={name}={value!r}" for name, value in listing.quick.items()]
    succeeded(tlbook("run", script, "--data=sample", "--device=cpu", "--out=out", *quick, *options, cwd=cwd))
