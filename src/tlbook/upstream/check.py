"""Compares each listing, run afresh, with the blueprint of the authors' example."""

import dataclasses
import hashlib
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tlbook.blueprint import stored
from tlbook.blueprint.comparison import compare
from tlbook.blueprint.diff import CANNOT_TELL, DIFFERENT, SAME
from tlbook.blueprint.model import FORMAT, Blueprint, Problem
from tlbook.blueprint.record import OWN_SECONDS, Job, record_all
from tlbook.book.catalog import Listing
from tlbook.messages import TlbookError, text
from tlbook.upstream.pins import Checkout, find_checkout, pins

SUFFIX = ".upstream"


@dataclass
class Row:
    listing: str
    variant: str = ""
    status: int = SAME
    has_upstream: bool = True
    details: list[str] = field(default_factory=list)

    def fail(self, status: int, detail: str) -> None:
        self.status = max(self.status, status)
        self.details.append(detail)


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
            jobs.append(Job(Path(scratch, name, example["file"]), seconds=OWN_SECONDS, needs=listing.needs, **call))
        blueprints = map(facts_only, record_all(jobs))
    return {example.get("variant", ""): one for example, one in zip(listing.upstream, blueprints, strict=True)}


def facts_only(blueprint: Blueprint) -> Blueprint:
    """An error's message may quote the authors' text or a path."""
    problems = [Problem(problem.kind, "", problem.line, problem.file, problem.error) for problem in blueprint.problems]
    return dataclasses.replace(blueprint, problems=problems)


def differences(mine: Blueprint, theirs: Blueprint) -> dict[str, str]:
    """Signature -> where. Here the length of training counts too, and so does what either side did not reach."""
    comparison, reverse = compare(mine, theirs), compare(theirs, mine)
    found = {one.signature: f"line {one.place.line}" for one in comparison.findings + comparison.lengths}
    for side, blueprint, unreached in (
        ("listing", mine, comparison.unreached),
        ("upstream", theirs, reverse.unreached),
    ):
        for problem in blueprint.problems:
            found[f"{side} {problem.kind} {problem.error}".strip()] = f"line {problem.line} {problem.message}".strip()
        if not blueprint.problems:  # or the problem is why
            found |= {f"{side} {remark.key.removeprefix('diff.')}": "-" for remark in unreached}
    return found


def judge(row: Row, example: dict[str, Any], mine: Blueprint, theirs: Blueprint) -> None:
    found, accepted = differences(mine, theirs), example.get("accepted", {})
    for signature, place in found.items():
        if signature in accepted:
            row.details.append(text("upstream.accepted", signature=signature, reason=accepted[signature]))
        else:
            status = CANNOT_TELL if signature.startswith(("listing ", "upstream ")) else DIFFERENT
            row.fail(status, text("upstream.unexpected", signature=signature, place=place))
    for signature in accepted.keys() - found.keys():
        row.fail(DIFFERENT, text("upstream.gone", signature=signature))
    if not (mine.phases and theirs.phases):
        row.fail(CANNOT_TELL, text("diff.empty"))


def check(listings: list[Listing], folder: Path | None, record: bool) -> tuple[list[Row], list[Checkout]]:
    """With a `folder`, the authors' files are run too. Returns the rows, and the checkouts that were used."""
    pairs = [(listing, example.get("variant", "")) for listing in listings for example in listing.upstream]
    recorded = record_all(stored.job_for(listing, listing.variants[variant]) for listing, variant in pairs)
    ours = {(listing.id, variant): one for (listing, variant), one in zip(pairs, recorded, strict=True)}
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
            rows.append(row := Row(listing.id, example.get("variant", "")))
            if theirs := fresh or kept:
                judge(row, example, ours[listing.id, row.variant], theirs[row.variant])
            if not kept:
                row.fail(CANNOT_TELL, text("upstream.no_recording"))
            elif fresh and compare(fresh[row.variant], kept[row.variant]).findings:
                row.fail(DIFFERENT, text("upstream.stale_recording"))
    return rows, list(checkouts.values())
