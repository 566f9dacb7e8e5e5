"""A diff's outcome as text or as JSON."""

import contextlib
from pathlib import Path
from typing import Any

from tlbook.blueprint import wording
from tlbook.blueprint.comparison import Remark
from tlbook.blueprint.comparison.findings import Finding, SourceLine
from tlbook.blueprint.diff import Outcome
from tlbook.blueprint.model import Count, Problem
from tlbook.book import source
from tlbook.diagnosis import errata
from tlbook.messages import TlbookError, text, translated

VERDICTS = ("same", "different", "cannot_tell")


def source_at(script: Path, place: SourceLine) -> source.Source:
    path = script.parent / place.file if place.file else script
    with contextlib.suppress(TlbookError, OSError):
        return source.read(path)
    return source.Source(path, "", ())


def describe(script: Path, place: SourceLine) -> str:
    return source_at(script, place).place(place.line) if place.line else script.name


def position(script: Path, place: SourceLine) -> dict[str, Any]:
    code = source_at(script, place)
    cell, line = code.position(place.line)
    return {"line": line or None, "cell": cell, "file": str(code.path)}


def erratum_of(outcome: Outcome, finding: Finding) -> errata.Erratum | None:
    return errata.matching(finding.signature, {node.type for node in outcome.blueprint.nodes})


def remark_text(outcome: Outcome, remark: Remark) -> str:
    values = {name: wording.counted(one) if isinstance(one, Count) else one for name, one in remark.values.items()}
    if remark.place:
        values["place"] = describe(outcome.path, remark.place)
    if remark.reference_place and outcome.reference:
        values["reference_place"] = describe(outcome.reference.path, remark.reference_place)
    return text(remark.key, **values)


def problem_text(script: Path, problem: Problem) -> str:
    return (
        f"{describe(script, SourceLine(problem.file, problem.line))}: {problem.message}"
        if problem.line
        else problem.message
    )


def obstacles(outcome: Outcome) -> list[str]:
    """Why the comparison is not whole."""
    found = [problem_text(outcome.path, problem) for problem in outcome.blueprint.problems]
    if reference := outcome.reference:
        causes = [problem_text(reference.path, problem) for problem in reference.blueprint.problems]
        causes += [] if reference.blueprint.phases else [text("diff.empty")]
        found += [text("diff.reference_failed", cause=cause) for cause in causes]
    return found + list(dict.fromkeys(remark_text(outcome, remark) for remark in outcome.comparison.unreached))


def notes(outcome: Outcome) -> list[str]:
    found = list(dict.fromkeys(remark_text(outcome, remark) for remark in outcome.comparison.notes))
    is_listing = outcome.reference and outcome.reference.listing
    return found + ([text("diff.not_the_page")] if is_listing and outcome.comparison.findings else [])


def reference_name(outcome: Outcome) -> str:
    reference = outcome.reference
    if reference is None:
        return "-"
    return f"{reference.name} ({reference.variant})" if reference.variant else reference.name


def verdict(outcome: Outcome) -> str:
    return text(f"diff.{VERDICTS[outcome.status]}", count=len(outcome.comparison.findings))


def as_json(outcome: Outcome) -> dict[str, Any]:
    differences = []
    for finding in outcome.comparison.findings:
        erratum = erratum_of(outcome, finding)
        differences.append(
            position(outcome.path, finding.place)
            | {
                "what": wording.what(finding),
                "yours": wording.shown(finding.yours),
                "reference": wording.shown(finding.reference),
                "reference_line": finding.reference_place.line or None,
                "effect": wording.effect(finding),
                "erratum": erratum.id if erratum else None,
            }
        )
    problems = [
        position(outcome.path, SourceLine(problem.file, problem.line)) | {"kind": problem.kind, "what": problem.message}
        for problem in outcome.blueprint.problems
    ]
    return {
        "file": str(outcome.path),
        "reference": outcome.reference.name if outcome.reference else None,
        "variant": outcome.reference.variant if outcome.reference else "",
        "verdict": VERDICTS[outcome.status],
        "differences": differences,
        "problems": problems,
        "notes": obstacles(outcome) + notes(outcome),
    }


def quoted(label: str, script: Path, place: SourceLine) -> list[str]:
    code = source_at(script, place)
    return [f"     {label} {code.position(place.line)[1]:>4} | {code.line(place.line).strip()}"] if place.line else []


def as_text(outcome: Outcome) -> str:
    findings = outcome.comparison.findings
    heading = "diff.heading" if outcome.reference else "diff.heading_alone"
    lines = [text(heading, file=outcome.path.name, reference=reference_name(outcome), verdict=verdict(outcome))]
    for number, finding in enumerate(findings, 1):
        assert outcome.reference
        lines += ["", f"{number}. {describe(outcome.path, finding.place)}: {wording.what(finding)}"]
        lines += quoted(text("diff.yours"), outcome.path, finding.place)
        lines += quoted(text("diff.theirs"), outcome.reference.path, finding.reference_place)
        lines.append(f"   {wording.effect(finding)}")
        if erratum := erratum_of(outcome, finding):
            lines.append("   " + text("diff.is_erratum", id=erratum.id, title=translated(erratum.title)))
    for heading, entries in {"diff.obstacles": obstacles(outcome), "diff.notes": notes(outcome)}.items():
        lines += ["", text(heading), *(f"  - {entry}" for entry in entries)] if entries else []
    return "\n".join(lines)


def points(outcome: Outcome) -> list[str]:
    """A line for each finding, and then for each thing that could not be compared."""
    findings = outcome.comparison.findings
    return [f"{describe(outcome.path, one.place)}: {wording.what(one)}" for one in findings] + obstacles(outcome)
