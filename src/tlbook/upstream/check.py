"""Compares each listing, run afresh, with the blueprint of the authors' example."""

import dataclasses
import hashlib
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tlbook.blueprint import stored
from tlbook.blueprint.comparison import compare
from tlbook.blueprint.diff import CANNOT_TELL, DIFFERENT, SAME
from tlbook.blueprint.job import Job
from tlbook.blueprint.model import FORMAT, Blueprint, Problem
from tlbook.blueprint.record import record_all
from tlbook.blueprint.report import VERDICTS
from tlbook.book.catalog import Listing
from tlbook.messages import TlbookError, text
from tlbook.upstream.differences import differences, fed_otherwise
from tlbook.upstream.pins import Checkout, find_checkout, pins

SUFFIX = ".upstream"


@dataclass
class Row:
    listing: str
    variant: str = ""
    status: int = SAME
    has_upstream: bool = True
    details: list[str] = field(default_factory=list)
    errata: list[str] = field(default_factory=list)  # those that explain its differences
    repository: str = ""
    file: str = ""
    commit: str = ""
    not_compared: str = ""

    @property
    def result(self) -> str:
        if not self.has_upstream:
            return "none"
        return "on_purpose" if self.status == SAME and self.details else VERDICTS[self.status]

    def fail(self, status: int, detail: str) -> None:
        self.status = max(self.status, status)
        self.details.append(detail)


def row_for(listing: Listing, example: dict[str, Any]) -> Row:
    pin, variant = pins()[example["repository"]], example.get("variant", "")
    source = {"repository": pin.repository, "file": example["file"], "commit": pin.commit}
    return Row(listing.id, variant, not_compared=example.get("feeds_not_compared", ""), **source)


def on_made_up_input(job: Job, example: dict[str, Any]) -> Job:
    return dataclasses.replace(job, with_feeds="feeds_not_compared" not in example)


def origin(listing: Listing) -> str:
    """Identifies what a recording was made from, so that a new pin or entry point needs a new one."""
    examples = [{name: value for name, value in one.items() if name != "accepted"} for one in listing.upstream]
    digests = [pins()[one["repository"]].files[one["file"]] for one in listing.upstream]
    return hashlib.sha256(repr((FORMAT, examples, digests)).encode()).hexdigest()


def run_pinned(listing: Listing, checkouts: dict[str, Checkout], folder: Path) -> dict[str, Blueprint]:
    with tempfile.TemporaryDirectory(prefix="tlbook-") as scratch:
        jobs = []
        for example in listing.upstream:
            name = example["repository"]
            if name not in checkouts:
                checkouts[name] = find_checkout(folder, pins()[name])
            checkouts[name].export(Path(scratch, name))
            call: dict[str, Any] = {key: example[key] for key in ("entry", "arguments", "argv") if key in example}
            call |= {"before": f"tlbook.upstream.inputs:{example['before']}"} if "before" in example else {}
            job = Job(Path(scratch, name, example["file"]), needs=listing.needs, **call)
            jobs.append(on_made_up_input(job, example))
        blueprints = map(facts_only, record_all(jobs))
    return {example.get("variant", ""): one for example, one in zip(listing.upstream, blueprints, strict=True)}


def facts_only(blueprint: Blueprint) -> Blueprint:
    """An error's message may quote the authors' text or a path."""
    problems = [Problem(problem.kind, "", problem.line, problem.file, problem.error) for problem in blueprint.problems]
    return dataclasses.replace(blueprint, problems=problems)


def judge(row: Row, example: dict[str, Any], mine: Blueprint, theirs: Blueprint) -> None:
    found, accepted = differences(mine, theirs), example.get("accepted", {})
    for signature, sentence in found.items():
        if signature in accepted:
            errata = re.findall(r"erratum ([\w-]+)", accepted[signature])
            row.details.append(text("upstream.accepted", sentence=sentence, reason=accepted[signature]))
            row.errata += [erratum for erratum in errata if erratum not in row.errata]
        else:
            status = CANNOT_TELL if signature.startswith(("listing ", "upstream ")) else DIFFERENT
            row.fail(status, text("upstream.unexpected", sentence=sentence, signature=signature))
    for signature in accepted.keys() - found.keys():
        row.fail(DIFFERENT, text("upstream.gone", signature=signature))
    if not all(one.phases or one.fed for one in (mine, theirs)):
        row.fail(CANNOT_TELL, text("diff.empty"))
    elif not theirs.fed:
        row.not_compared = row.not_compared or text("upstream.nothing_fed")


def is_stale(kept: Blueprint, fresh: Blueprint) -> bool:
    return bool(compare(fresh, kept).findings or fed_otherwise(fresh.fed, kept.fed))


def check(listings: list[Listing], folder: Path | None, record: bool) -> tuple[list[Row], list[Checkout]]:
    """With a `folder`, the authors' files are run too. Returns the rows, and the checkouts that were used."""
    jobs = {
        (listing.id, variant): on_made_up_input(stored.job_for(listing, listing.variants[variant]), example)
        for listing in listings
        for example in listing.upstream
        for variant in [example.get("variant", "")]
    }
    ours = dict(zip(jobs, record_all(jobs.values()), strict=True))
    checkouts: dict[str, Checkout] = {}
    rows = []
    for listing in listings:
        if not listing.upstream:
            rows.append(Row(listing.id, has_upstream=False, details=[listing.no_upstream]))
            continue
        try:
            fresh = run_pinned(listing, checkouts, folder) if folder else None
        except TlbookError as error:
            status = DIFFERENT if error.key == "upstream.wrong_digest" else CANNOT_TELL
            rows.append(Row(listing.id, status=status, details=[str(error)]))
            continue
        if fresh and record:
            stored.write(stored.path_of(listing, SUFFIX), origin(listing), fresh)
        kept = stored.read(stored.path_of(listing, SUFFIX), origin(listing))
        for example in listing.upstream:
            rows.append(row := row_for(listing, example))
            if theirs := fresh or kept:
                judge(row, example, ours[listing.id, row.variant], theirs[row.variant])
            if not kept:
                row.fail(CANNOT_TELL, text("upstream.no_recording"))
            elif fresh and is_stale(kept[row.variant], fresh[row.variant]):
                row.fail(DIFFERENT, text("upstream.stale_recording"))
    return rows, list(checkouts.values())
