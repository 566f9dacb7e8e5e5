"""Runs diff on mutants, truncations and harmless rewrites of every listing, and of the scripts in scripts/.

`python -m diff.trial [N]`, from tests/, prints the figures that docs/diff.md gives. With N, it draws that many of each
kind of case, spread evenly over the chapters.
"""

import ast
import itertools
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from diff import rewrites, slips
from tlbook.blueprint import SECONDS, diff, report
from tlbook.book import catalog, source

SCRIPTS = sorted(Path(__file__).with_name("scripts").glob("*.py"))
LISTINGS = [listing.id for listing in catalog.with_blueprints()]
TARGETS = LISTINGS + [str(path) for path in SCRIPTS]
SEVERAL = {2: "two slips", 3: "three slips"}
TRUNCATED, HARMLESS = "truncated", "harmless"
COMBINATIONS = 10  # of each size, for a target


class Case(NamedTuple):
    target: str
    kind: str
    code: str
    slips: tuple[set[int], ...] = ()  # for each, the lines of which one has to be named
    assignments: tuple[str, ...] = ()

    @property
    def group(self):
        return self.kind if self.kind in (*SEVERAL.values(), TRUNCATED, HARMLESS, "evaluation") else "one slip"

    @property
    def name(self):
        return f"{Path(self.target).name}: {self.kind} at {[sorted(lines) for lines in self.slips]}"


def slip_cases(target):
    """A slip in another variant's branch is tried with that variant chosen."""
    path, listing = catalog.resolve(target)
    code = source.read(path)
    cases = []
    for mutant in slips.mutants(code):
        case = Case(target, mutant.kind, mutant.code, (mutant.lines,))
        for name, choices in listing.choices.items() if listing else ():
            default = choices[0]
            other = next((one for one in choices if slips.is_used_with(code, mutant.at, name, one, choices)), default)
            if other != default:
                chosen = mutant.code.replace(f'{name} = "{default}"', f'{name} = "{other}"')
                case = case._replace(code=chosen, assignments=(f"{name}={other}",))
        cases.append(case)
    return cases


def cases_of_several_slips(target):
    """Single slips on lines apart from each other, put into one file."""
    right = source.read(catalog.resolve(target)[0]).code.split("\n")
    singles = [case for case in slip_cases(target) if not case.assignments]
    draw = random.Random(Path(target).name)
    for count, kind in SEVERAL.items():
        for _ in range(COMBINATIONS if len(singles) >= count else 0):
            chosen = draw.sample(singles, count)
            edits = [{at: new for at, new in enumerate(one.code.split("\n")) if new != right[at]} for one in chosen]
            spans = [one.slips[0] | {at + 1 for at in edit} for one, edit in zip(chosen, edits, strict=True)]
            if not any(first & second for first, second in itertools.combinations(spans, 2)):
                lines = dict(enumerate(right)) | {at: new for edit in edits for at, new in edit.items()}
                yield Case(target, kind, "\n".join(lines.values()), tuple(one.slips[0] for one in chosen))


def truncated_cases(target):
    """Cut after each statement from the second that builds a layer. Its variables and layers have other names."""
    listing = catalog.find(target)
    tree = rewrites.renamed(rewrites.book_part(source.read(listing.path)), [listing.needs.get("parameter")])
    building = [
        at for at, one in enumerate(tree.body) if "tl.layers." in ast.unparse(one) and "def " not in ast.unparse(one)
    ]
    for end in range(building[1] + 1, len(tree.body)) if building[1:] else ():
        yield Case(target, TRUNCATED, ast.unparse(ast.Module(tree.body[:end], [])))


def harmless_cases(target):
    path, listing = catalog.resolve(target)
    keep = [listing.needs["parameter"]] if listing and listing.needs else []
    return [Case(target, HARMLESS, code) for code in rewrites.rewrites(source.read(path), keep).values()]


def all_cases():
    makers = (slip_cases, cases_of_several_slips, harmless_cases)
    cases = [case for target in TARGETS for make in makers for case in make(target)]
    return cases + [case for target in LISTINGS for case in truncated_cases(target)]


def share_of(cases, count, seed=0):
    """That many of each group, from each chapter in turn."""
    piles = defaultdict(lambda: defaultdict(list))
    for case in random.Random(seed).sample(cases, len(cases)):
        piles[case.group][case.target.partition("/")[0] if case.target in LISTINGS else ""].append(case)
    rounds = {group: itertools.chain(*itertools.zip_longest(*chapters.values())) for group, chapters in piles.items()}
    return [case for group in sorted(rounds) for case in itertools.islice(filter(None, rounds[group]), count)]


def reports(cases):
    """Each case with its JSON report. A truncated file has to find its listing by itself."""
    batches = defaultdict(list)
    for case in cases:
        batches[None if case.kind == TRUNCATED else case.target, case.assignments].append(case)
    for (target, assignments), its_cases in batches.items():
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"case{number}.py") for number in range(len(its_cases))]
            for path, case in zip(paths, its_cases, strict=True):
                path.write_text(case.code, encoding="utf-8")
            outcomes = diff.diff(paths, target, assignments, SECONDS)
            yield from zip(its_cases, map(report.as_json, outcomes), strict=True)


def is_right(case, result):
    """A slip that makes the script crash may be named by the crash, and hides those that it keeps from running."""
    named = [entry["line"] for entry in result["differences"] + result["problems"]]
    if case.kind == HARMLESS:
        return result["verdict"] == "same"
    if case.kind == TRUNCATED:
        return not named and str(result["reference"])[:4] == case.target[:4]
    found = [bool(lines & set(named)) for lines in case.slips]
    is_first_right = any(named[0] in lines for lines in case.slips) if named else False
    return is_first_right and (all(found) or bool(result["problems"]))


def summary(case, result):
    named = [(entry["line"], entry["what"]) for entry in result["differences"] + result["problems"]]
    return f"{case.name}: {result['verdict']} against {Path(str(result['reference'])).name}: {named or result['notes']}"


if __name__ == "__main__":
    cases = share_of(all_cases(), *map(int, sys.argv[1:])) if sys.argv[1:] else all_cases()
    tried, right, same = Counter(), Counter(), Counter()
    for case, result in reports(cases):
        tried[case.group] += 1
        right[case.group] += is_right(case, result)
        same[case.group] += bool(case.slips) and result["verdict"] == "same"
        if not is_right(case, result):
            print("Wrong:", summary(case, result), flush=True)
    for group, count in sorted(tried.items()):
        print(f"{group}: {right[group]} of {count} right; slips judged the same: {same[group]}")
