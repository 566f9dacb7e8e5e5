"""`tlbook diff`: a reader's files against a reference, or each against its closest listing."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tlbook.blueprint import likeness, stored
from tlbook.blueprint.comparison import Comparison, Remark, compare
from tlbook.blueprint.job import Job
from tlbook.blueprint.model import Blueprint
from tlbook.blueprint.record import record, record_all
from tlbook.book import catalog, parameters, source
from tlbook.book.catalog import Listing

SAME, DIFFERENT, CANNOT_TELL = 0, 1, 2
MOST_SLIPS = 4
# In differences: what the same text makes up for, and the cost of a kind of layer that the listing does not have.
TEXT_WEIGHT, STRANGE_LAYER = 4, 4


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
    by_text = likeness.of_text(job.script)
    nearest = max(by_text, key=by_text.__getitem__)
    if nearest.needs and not mine.phases:  # it may only lack the file that it reads
        mine = record(dataclasses.replace(job, needs=nearest.needs))
    outcomes = [
        against(job, mine, listing, variant)
        for listing in likeness.shortlist(mine, by_text)
        for variant in stored.variants_of(listing)
    ]
    close = [outcome for outcome in outcomes if is_close(outcome, by_text)]
    if close:
        best = min(close, key=lambda outcome: remoteness(outcome, by_text))
    elif (mine.problems or not mine.phases) and by_text[nearest] > likeness.CLOSE_TEXT:  # it has built too little
        best = against(job, mine, nearest, "")
    else:
        remark = Remark("diff.nothing_close" if mine.phases else "diff.empty")
        return Outcome(job.script, mine, None, Comparison(unreached=[remark]))
    if assignments and best.reference and best.reference.listing:
        listing = best.reference.listing
        overrides = parameters.overrides(source.read(listing.path), listing, assignments)
        theirs = record(stored.job_for(listing, listing.variants[best.reference.variant] | overrides))
        reference = Reference(listing.id, listing.path, theirs, listing, " ".join(assignments))
        return Outcome(job.script, mine, reference, compare(mine, theirs))
    return best


def against(job: Job, mine: Blueprint, listing: Listing, variant: str) -> Outcome:
    theirs = stored.variants_of(listing)[variant]
    return Outcome(
        job.script, mine, Reference(listing.id, listing.path, theirs, listing, variant), compare(mine, theirs)
    )


def is_close(outcome: Outcome, by_text: dict[Listing, float]) -> bool:
    """Any small network shares most of its nodes with some listing, so a file with many differences needs its text."""
    assert outcome.reference and outcome.reference.listing
    comparison, is_alike = outcome.comparison, by_text[outcome.reference.listing] > likeness.CLOSE_TEXT
    is_shared = 2 * comparison.shared_nodes > len(likeness.main_nodes(outcome.blueprint))
    return is_shared and (is_alike or len(comparison.findings) <= MOST_SLIPS)


def remoteness(outcome: Outcome, by_text: dict[Listing, float]) -> tuple[float, float]:
    """Listings that compute the same are told apart by their text. What a file has not reached tells nothing."""
    assert outcome.reference and outcome.reference.listing
    mine, comparison = outcome.blueprint, outcome.comparison
    strange_layers = likeness.layer_kinds(mine) - likeness.layer_kinds(outcome.reference.blueprint)
    by_kind = STRANGE_LAYER * len(strange_layers) - TEXT_WEIGHT * by_text[outcome.reference.listing]
    if all(phase.kind == "unrun" for phase in mine.phases):
        unshared = max(0, len(likeness.main_nodes(mine)) - comparison.shared_nodes)
        return by_kind + len(comparison.findings) + unshared / 2, comparison.distance
    return by_kind + comparison.distance + len(comparison.findings) / 2, 0
