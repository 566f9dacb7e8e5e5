"""Records a script's blueprint: in a process of its own, in a scratch folder, on sample data, under a time limit."""

import dataclasses
import json
import os
import shutil
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tlbook.blueprint import workers
from tlbook.blueprint.job import Job
from tlbook.blueprint.model import Blueprint, Problem
from tlbook.blueprint.workers import Workers
from tlbook.book import catalog, parameters, source
from tlbook.diagnosis import typos
from tlbook.messages import TlbookError, text

START_SECONDS = 60
MOST_AT_ONCE = 4  # each is a TensorFlow process of about a gigabyte


def record_all(jobs: Iterable[Job]) -> list[Blueprint]:
    """Never raises for a fault of a script's: that is among its blueprint's problems."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_AT_ONCE)) as pool, workers.started() as team:
        try:
            return list(pool.map(lambda job: record_with(team, job), jobs))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def record(job: Job) -> Blueprint:
    return record_all([job])[0]


def record_with(team: Workers, job: Job) -> Blueprint:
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
            provide(team, job.needs, work)
            if parameters.defaults(code).get(job.needs["parameter"], "") is None:
                job = dataclasses.replace(job, overrides={job.needs["parameter"]: job.needs["file"]} | job.overrides)
        return record_in(team, work, job)


def provide(team: Workers, needs: dict[str, Any], work: Path) -> None:
    """Leaves what another listing saves in the folder, under its own names and the book's."""
    record_in(team, work, Job(catalog.find(needs["listing"]).path))
    for file in list(work.glob(f"{Path(needs['file']).stem}.*")) if "name_in_book" in needs else []:
        shutil.copyfile(file, file.with_stem(needs["name_in_book"]))


def record_in(team: Workers, work: Path, job: Job) -> Blueprint:
    output, job_file, worker = work.with_name("blueprint.json"), work.with_name("job.json"), team.mine()
    output.unlink(missing_ok=True)
    job.write(job_file)
    try:
        status = worker.do(job_file, job.seconds + START_SECONDS)
    except TimeoutError:
        return Blueprint(problems=[Problem("timeout", text("diff.timeout", seconds=job.seconds))])
    if not output.exists():
        return Blueprint(problems=[Problem("crash", text("diff.died", status=status, log=worker.last_words()))])
    return Blueprint.from_json(json.loads(output.read_text(encoding="utf-8")))
