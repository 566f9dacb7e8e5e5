"""`tlbook diff`: a reader's files against a reference, or each against its closest listing."""

import contextlib
import dataclasses
import functools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tlbook.blueprint import stored
from tlbook.blueprint.comparison import Comparison, Remark, compare
from tlbook.blueprint.model import Blueprint
from tlbook.blueprint.record import Job, record, record_all
from tlbook.book import catalog, parameters, source
from tlbook.book.catalog import Listing
from tlbook.messages import TlbookError

SAME, DIFFERENT, CANNOT_TELL = 0, 1, 2
SHORTLIST = 7


@dataclass
class Reference:
    name: str
    path: Path
    blueprint: Blueprint
    listing: Listing | None = None
    variant: str = ""


@dataclass
class Outcome:
    path: Path
    blueprint: Blueprint
    reference: Reference | None
    comparison: Comparison

    @property
    def status(self) -> int:
        problems = self.blueprint.problems
        if self.reference is None or any(problem.kind in ("timeout", "input") for problem in problems):
            return CANNOT_TELL
        if self.comparison.findings:
            return DIFFERENT
        is_whole = not (problems or self.comparison.unreached or self.reference.blueprint.problems)
        return SAME if is_whole and self.reference.blueprint.phases else CANNOT_TELL


def diff(paths: Sequence[Path], target: str | None, assignments: Sequence[str], seconds: float) -> list[Outcome]:
    jobs = [Job(path.absolute(), seconds=seconds) for path in paths]
    if target is None:
        blueprints = record_all(jobs)
        return [with_closest(job, mine, assignments) for job, mine in zip(jobs, blueprints, strict=True)]

    path, listing = catalog.resolve(target)
    overrides = parameters.overrides(source.read(path), listing, assignments)
    known = (stored.of_listing(listing) if listing else None) or {}
    jobs = [dataclasses.replace(job, needs=listing.needs if listing else {}) for job in jobs]
    variant = next((name for name in known if listing and listing.variants[name] == overrides), None)
    if variant is not None:
        theirs, blueprints = known[variant], record_all(jobs)
    else:
        their_job = stored.job_for(listing, overrides) if listing else Job(path, overrides, seconds)
        theirs, *blueprints = record_all([their_job, *jobs])
    reference = Reference(listing.id if listing else target, path, theirs, listing, " ".join(assignments))
    outcomes = [
        Outcome(job.script, mine, reference, compare(mine, theirs)) for job, mine in zip(jobs, blueprints, strict=True)
    ]
    for outcome in outcomes:
        fitting = (name for name, other in known.items() if not compare(outcome.blueprint, other).findings)
        if outcome.comparison.findings and (variant := next(fitting, None)):
            outcome.comparison.notes.append(Remark("diff.is_a_variant", values={"variant": variant}))
    return outcomes


def with_closest(job: Job, mine: Blueprint, assignments: Sequence[str]) -> Outcome:
    if not mine.phases and (needy := listing_it_resembles(job.script)):  # it may only lack the file that it reads
        mine = record(dataclasses.replace(job, needs=needy.needs))
    outcomes = [
        Outcome(job.script, mine, Reference(listing.id, listing.path, theirs, listing, variant), compare(mine, theirs))
        for listing in shortlist(mine)
        for variant, theirs in variants_of(listing).items()
    ]
    main_nodes = len(mine.beneath(*main_roots(mine)))
    close = [outcome for outcome in outcomes if 2 * outcome.comparison.shared_nodes > main_nodes]
    if not close:
        remark = Remark("diff.nothing_close" if mine.phases else "diff.empty")
        return Outcome(job.script, mine, None, Comparison(unreached=[remark]))
    best = min(close, key=closeness)
    if assignments and best.reference and best.reference.listing:
        listing = best.reference.listing
        overrides = parameters.overrides(source.read(listing.path), listing, assignments)
        theirs = record(stored.job_for(listing, listing.variants[best.reference.variant] | overrides))
        reference = Reference(listing.id, listing.path, theirs, listing, " ".join(assignments))
        return Outcome(job.script, mine, reference, compare(mine, theirs))
    return best


def shortlist(mine: Blueprint) -> list[Listing]:
    """Aligning two graphs is slow, so only the listings with the most similar parts are tried."""
    my_parts = parts(mine)

    def likeness(listing: Listing) -> float:
        theirs = map(parts, variants_of(listing).values())
        return max((my_parts & other).total() / ((my_parts | other).total() or 1) for other in theirs)

    return sorted(catalog.with_blueprints(), key=likeness, reverse=True)[:SHORTLIST]


def parts(blueprint: Blueprint) -> Counter[str]:
    """How often each kind of node, and each layer's name, stands beneath the main computation."""
    nodes = [blueprint.nodes[index] for index in blueprint.beneath(*main_roots(blueprint))]
    return Counter([node.type for node in nodes] + [node.label for node in nodes if node.label])


@functools.cache
def variants_of(listing: Listing) -> dict[str, Blueprint]:
    return stored.of_listing(listing) or {"": record(stored.job_for(listing, {}))}


def main_roots(blueprint: Blueprint) -> list[int]:
    """What a script is about: its training or, if it has none, its first computation."""
    return [phase.root for phase in (blueprint.phases_of("training") or blueprint.phases)[:1]]


def closeness(outcome: Outcome) -> tuple[float, float]:
    """Listings that compute the same are told apart by the library calls that they make."""
    assert outcome.reference
    comparison = outcome.comparison
    distance = round(comparison.distance + len(comparison.findings) / 2, 1)
    return distance, -resemblance(outcome.path, outcome.reference.path)


def resemblance(first: Path, second: Path) -> float:
    with contextlib.suppress(TlbookError):
        a, b = (set(re.findall(r"\.(\w+)\(|\b(\w+)=", source.read(path).code)) for path in (first, second))
        return len(a & b) / (len(a | b) or 1)
    return 0


def listing_it_resembles(path: Path) -> Listing | None:
    """The listing whose calls are most like the file's, if that is one that reads another's output."""
    listing = max(catalog.with_blueprints(), key=lambda listing: resemblance(path, listing.path))
    return listing if listing.needs else None
