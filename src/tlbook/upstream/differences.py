"""How a listing differs from the authors' example. Each sentence says which side is whose."""

import itertools

import numpy as np

from tlbook.blueprint.comparison import compare
from tlbook.blueprint.comparison.findings import Finding
from tlbook.blueprint.model import Blueprint, Fed
from tlbook.blueprint.wording import shown
from tlbook.messages import catalogue, text

ROUNDING = 0.01  # of the values' range: one side may round a resized picture to bytes
EXACT = 1e-5


def differences(mine: Blueprint, theirs: Blueprint) -> dict[str, str]:
    """Signature -> sentence. Here the length of training counts too, and so does what either side did not reach."""
    comparison, reverse = compare(mine, theirs), compare(theirs, mine)
    found = {one.signature: sentence(one) for one in comparison.findings + comparison.lengths}
    for side, blueprint, unreached in (
        ("listing", mine, comparison.unreached),
        ("upstream", theirs, reverse.unreached),
    ):
        for problem in blueprint.problems:
            cause = problem.message or problem.error or problem.kind
            signature = f"{side} {problem.kind} {problem.error}".strip()
            found[signature] = text(f"upstream.{side}_stops", line=problem.line, cause=cause)
        for remark in unreached if blueprint.nodes and not blueprint.problems else []:  # or those are why
            found[f"{side} {remark.key.removeprefix('diff.')}"] = text(f"upstream.{side}_unreached")
    return found | (fed_otherwise(mine.fed, theirs.fed) if theirs.fed else {})


def sentence(finding: Finding) -> str:
    subject = " ".join(filter(None, (finding.subject, finding.fact))) or finding.kind
    if f"subject_{finding.kind}" in catalogue("upstream"):
        subject = text(f"upstream.subject_{finding.kind}")
    sides = {"ours": shown(finding.yours), "theirs": shown(finding.reference)}
    return text("upstream.difference", line=finding.place.line, subject=subject, **sides)


def fed_otherwise(mine: list[Fed], theirs: list[Fed]) -> dict[str, str]:
    """A signature holds both sides' numbers, so that an accepted difference hides no accident."""
    found = {}
    ordered = (sorted(side, key=lambda one: (one.step, one.shape, one.numbers)) for side in (mine, theirs))
    for ours, other in itertools.zip_longest(*ordered):
        if not (ours and other and are_alike(ours, other)):
            first, sides = ours or other, {"ours": described(ours), "theirs": described(other)}
            signature = f"fed at step {first.step}: {brief(ours)} / {brief(other)}"
            found[signature] = text(f"upstream.fed_{first.kind}", step=first.step, **sides)
    return found


def are_alike(ours: Fed, other: Fed) -> bool:
    is_picture = len(ours.shape) == 4
    room = (ROUNDING if is_picture else EXACT) * (ours.numbers[1] - ours.numbers[0])
    is_near = all(abs(one - another) <= room for one, another in zip(ours.numbers, other.numbers, strict=True))
    return (ours.step, ours.shape) == (other.step, other.shape) and is_near


def brief(fed: Fed | None) -> str:
    if fed is None:
        return "None"
    numbers = (np.format_float_positional(number, 3, fractional=False, trim="-") for number in fed.numbers)
    return " ".join(["x".join(map(str, fed.shape)), *numbers])


def described(fed: Fed | None) -> str:
    if fed is None:
        return shown(None)
    least, most, mean, checksum = map(shown, fed.numbers)
    shape = "×".join(map(str, fed.shape))
    return text("upstream.values", shape=shape, least=least, most=most, mean=mean, checksum=checksum)
