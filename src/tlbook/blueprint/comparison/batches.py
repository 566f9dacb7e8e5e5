"""Compares which parts of the data are scored, and reports what went wrong with the batches of this script alone."""

from collections import Counter

from tlbook.blueprint.comparison import blame
from tlbook.blueprint.comparison.findings import Finding, SourceLine, place_of
from tlbook.blueprint.comparison.pairing import Pairing, Remark
from tlbook.blueprint.model import Flaw, Scoring

PARTS = ("training", "validation", "test")
NOWHERE = SourceLine("", 0)


def compare(pairing: Pairing) -> None:
    theirs = {flaw.kind for flaw in pairing.theirs.flaws}
    flaws = {flaw.kind: flaw for flaw in pairing.mine.flaws if flaw.kind not in theirs}
    if "stale_batch" in flaws:  # which also accounts for its labels, and for the part that it is from
        flaws.pop("other_labels", None)
    elif pairing.mine.scorings:
        compare_parts(pairing, is_final=False)
        compare_parts(pairing, is_final=True)
    for kind, flaw in flaws.items():
        pairing.found.append(Finding(kind, "", "", None, None, place_of_flaw(flaw), NOWHERE, is_derived=kind == "nan"))


def place_of_flaw(flaw: Flaw) -> SourceLine:
    site = flaw.site
    if flaw.kind == "stale_batch" and (typed := blame.named(site, *PARTS)) and typed.route:
        return SourceLine(site.file, typed.route[min(1, len(typed.route) - 1)])  # where the batch is put into the feed
    if flaw.kind == "empty_batch":
        return place_of(site, next(iter(site.typed_values), None))
    labels = blame.named(site, "labels", *PARTS)
    return place_of(site, labels if flaw.kind == "other_labels" else None)


def compare_parts(pairing: Pairing, is_final: bool) -> None:
    """A part that is scored once too often stands for the one that is left out."""
    mine, theirs = (
        [one for one in side.scorings if one.is_final == is_final] for side in (pairing.mine, pairing.theirs)
    )
    scored = {one.part for one in (pairing.mine.scorings if is_final else mine)}
    surplus = Counter(one.part for one in mine) - Counter(one.part for one in theirs)
    for wanted in [one for one in theirs if one.part not in scored and one.part != "training"][:1]:
        if instead := next((one for one in reversed(mine) if one.part in surplus), None):
            places = place_of_part(instead), place_of_part(wanted)
            pairing.found.append(Finding("scored", "", "", instead.part, wanted.part, *places))
        elif wanted.part == "test":
            pairing.result.unreached.append(Remark("diff.no_test", None, place_of_part(wanted)))
        else:
            pairing.result.notes.append(Remark("diff.no_validation", None, place_of_part(wanted)))


def place_of_part(scoring: Scoring) -> SourceLine:
    """`fit` is given the training set twice if that is also its `X_val`. The last is the slip."""
    typed = [typed for typed in scoring.site.typed_values if typed.value == scoring.part]
    return place_of(scoring.site, typed[-1] if typed else None)
