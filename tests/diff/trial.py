"""Runs diff on mutants and harmless rewrites of every listing, and of the scripts in scripts/.

`python -m diff.trial`, from tests/, runs them all and prints the figures that docs/diff.md gives.
"""

import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from diff import rewrites, slips
from tlbook.blueprint import SECONDS, diff, report
from tlbook.book import catalog, source

SCRIPTS = sorted(Path(__file__).with_name("scripts").glob("*.py"))
TARGETS = [listing.id for listing in catalog.with_blueprints()] + [str(path) for path in SCRIPTS]


class Case(NamedTuple):
    target: str
    kind: str
    code: str
    lines: set[int] | None = None  # None for a harmless rewrite
    assignments: tuple[str, ...] = ()


def slip_cases(target):
    """A slip in another variant's branch is tried with that variant chosen."""
    path, listing = catalog.resolve(target)
    code = source.read(path)
    cases = []
    for mutant in slips.mutants(code):
        case = Case(target, mutant.kind, mutant.code, mutant.lines)
        for name, choices in listing.choices.items() if listing else ():
            default = choices[0]
            other = next((one for one in choices if slips.is_used_with(code, mutant.at, name, one, choices)), default)
            if other != default:
                chosen = mutant.code.replace(f'{name} = "{default}"', f'{name} = "{other}"')
                case = case._replace(code=chosen, assignments=(f"{name}={other}",))
        cases.append(case)
    return cases


def harmless_cases(target):
    path, listing = catalog.resolve(target)
    keep = [listing.needs["parameter"]] if listing and listing.needs else []
    return [Case(target, name, code) for name, code in rewrites.rewrites(source.read(path), keep).items()]


def reports(cases):
    """Each case with its JSON report."""
    for target, assignments in dict.fromkeys((case.target, case.assignments) for case in cases):
        its_cases = [case for case in cases if (case.target, case.assignments) == (target, assignments)]
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"case{number}.py") for number in range(len(its_cases))]
            for path, case in zip(paths, its_cases, strict=True):
                path.write_text(case.code, encoding="utf-8")
            outcomes = diff.diff(paths, target, assignments, SECONDS)
            yield from zip(its_cases, map(report.as_json, outcomes), strict=True)


def is_right(case, result):
    """A slip that makes the script crash may be named by the crash."""
    if case.lines is None:
        return result["verdict"] == "same"
    named = result["differences"] + result["problems"]
    return bool(named) and named[0]["line"] in case.lines


def summary(case, result):
    named = [(entry["line"], entry["what"]) for entry in result["differences"] + result["problems"]]
    return f"{Path(case.target).name}, {case.kind} at {case.lines}: {named or result['notes']}"


if __name__ == "__main__":
    tried, right, single = Counter(), Counter(), Counter()
    for case, result in reports([case for target in TARGETS for case in slip_cases(target) + harmless_cases(target)]):
        group = (
            "scripts" if case.target.endswith(".py") else "listings",
            "harmless" if case.lines is None else "slips",
        )
        tried[group] += 1
        right[group] += is_right(case, result)
        single[group] += case.lines is not None and len(result["differences"]) <= 1
        if not is_right(case, result):
            print("Wrong:", summary(case, result), flush=True)
    for group, count in tried.items():
        print(*group, f"right: {right[group]} of {count}; with at most one finding: {single[group]}")
