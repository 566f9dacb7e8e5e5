"""Records a script's blueprint: in a child process, in a scratch folder, on sample data, under a time limit."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from tlbook.blueprint import SECONDS
from tlbook.blueprint.model import Blueprint, Problem
from tlbook.book import catalog, parameters, source
from tlbook.diagnosis import typos
from tlbook.messages import TlbookError, text

OWN_SECONDS = 300  # for listings and the authors' examples, which are known to end
START_SECONDS = 60
MOST_AT_ONCE = 4  # each is a TensorFlow process of about a gigabyte

children: set[subprocess.Popen[bytes]] = set()


@dataclass
class Job:
    script: Path
    overrides: dict[str, Any] = field(default_factory=dict)
    seconds: float = SECONDS
    entry: str = ""  # a function to call, in place of the one that the `__main__` block calls
    arguments: dict[str, Any] = field(default_factory=dict)
    argv: list[str] = field(default_factory=list)
    before: str = ""  # `module:function`, which puts data where the script looks for it
    needs: dict[str, Any] = field(default_factory=dict)  # as in a manifest
    with_feeds: bool = False  # on made-up input, with the values that are fed


def record_all(jobs: Iterable[Job]) -> list[Blueprint]:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_AT_ONCE)) as pool:
        try:
            return list(pool.map(record, jobs))
        finally:  # Ctrl-C reaches neither the workers nor their children
            pool.shutdown(wait=False, cancel_futures=True)
            for child in list(children):
                end(child)


def record(job: Job) -> Blueprint:
    """Never raises for a fault of the script's: that is among the blueprint's problems."""
    try:
        code, found = typos.repaired(source.read(job.script))
    except TlbookError as error:
        return Blueprint(problems=[Problem("unreadable", str(error))])
    if found and not code.code.strip():
        return Blueprint(problems=[Problem("typo", typo.message, typo.line) for typo in found])
    with tempfile.TemporaryDirectory(prefix="tlbook-", ignore_cleanup_errors=True) as scratch:
        work = Path(scratch, "work")
        work.mkdir()
        if job.needs:
            provide(job.needs, work)
            if parameters.defaults(code).get(job.needs["parameter"], "") is None:
                job.overrides = {job.needs["parameter"]: job.needs["file"]} | job.overrides
        return record_in(work, job)


def provide(needs: dict[str, Any], work: Path) -> None:
    """Leaves what another listing saves in the folder, under its own names and the book's."""
    record_in(work, Job(catalog.find(needs["listing"]).path, seconds=OWN_SECONDS))
    for file in list(work.glob(f"{Path(needs['file']).stem}.*")) if "name_in_book" in needs else []:
        shutil.copyfile(file, file.with_stem(needs["name_in_book"]))


def record_in(work: Path, job: Job) -> Blueprint:
    output, log, job_file = (work.with_name(name) for name in ("blueprint.json", "log.txt", "job.json"))
    output.unlink(missing_ok=True)
    job_file.write_text(json.dumps(vars(job) | {"output": output}, default=str), encoding="utf-8")
    with log.open("wb") as errors:
        child = subprocess.Popen(
            [sys.executable, "-B", "-P", "-m", "tlbook.blueprint.recorder", job_file],
            cwd=work,
            env=os.environ | {"PYTHONUTF8": "1", "TMPDIR": str(work.parent), "TEMP": str(work.parent)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
    children.add(child)
    try:
        child.wait(job.seconds + START_SECONDS)
    except subprocess.TimeoutExpired:  # stuck where Python cannot interrupt it
        return Blueprint(problems=[Problem("timeout", text("diff.timeout", seconds=job.seconds))])
    finally:
        end(child)
    if not output.exists():
        last_words = log.read_bytes()[-500:].decode(errors="replace").strip()
        return Blueprint(problems=[Problem("crash", text("diff.died", status=child.returncode, log=last_words))])
    return Blueprint.from_json(json.loads(output.read_text(encoding="utf-8")))


def end(child: subprocess.Popen[bytes]) -> None:
    """Ends the child and whatever it started."""
    with contextlib.suppress(psutil.Error):
        for process in psutil.Process(child.pid).children(recursive=True) if child.poll() is None else []:
            process.kill()
    child.kill()
    if sys.platform != "win32":  # orphans are no longer its children, but they keep its group
        with contextlib.suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()
    children.discard(child)
