"""Whole runs at the book's settings, which each chapter keeps in references.json. docs/results.md has the method."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tlbook.book.catalog import INTERVALS, Listing
from tlbook.messages.display import markdown_table

FORMAT = 1
FILE = "references.json"
ACCURACY_MARGIN = 0.005  # three standard errors of an accuracy of 0.97 on 10,000 pictures
RELATIVE_MARGIN = 0.03  # for any other metric
TABLE = re.compile(r"(?s)(<!-- references -->\n).*?(<!-- end -->)")


@dataclass
class Reference:
    name: str  # the listing's id, and what was set
    metric: str
    stated: str  # by the authors
    curve: str  # what the runs' curves show
    runs: list[dict[str, Any]]  # each a result.json, with its `curve`, `computer` and `wall_seconds`

    @property
    def values(self) -> list[float]:
        return [run["metrics"][self.metric] for run in self.runs]

    @property
    def range(self) -> tuple[float, float]:
        """The runs' results, with room on each side for another seed."""
        least, most = min(self.values), max(self.values)
        is_accuracy = "accuracy" in self.metric
        margin = max(most - least, ACCURACY_MARGIN if is_accuracy else RELATIVE_MARGIN * most)
        return least - margin, min(most + margin, 1.0) if is_accuracy else most + margin


def of_chapter(folder: Path) -> list[Reference]:
    stored = json.loads((folder / FILE).read_bytes()) if (folder / FILE).exists() else {"references": []}
    return [Reference(**entry) for entry in stored["references"]]


def of_listing(listing: Listing) -> list[Reference]:
    return [one for one in of_chapter(listing.path.parent) if one.runs[0]["target"] == listing.id]


def matching(listing: Listing, result: dict[str, Any]) -> Reference | None:
    """The one with this result's data and settings, and those of any run that it is built on."""
    ignored = {*INTERVALS, listing.needs.get("parameter")}

    def training(run: dict[str, Any]) -> Any:
        settings = {name: value for name, value in run["parameters"].items() if name not in ignored}
        return run["datasets"], settings, run.get("built_on", {})

    return next((one for one in of_listing(listing) if training(one.runs[0]) == training(result)), None)


def book_seconds(listing: Listing) -> tuple[float, bool]:
    """How long the book's settings take on two cores, and whether that is extrapolated from a shorter run."""
    runs = [run for one in of_listing(listing) if one.name == listing.id for run in one.runs]
    measured = [run["wall_seconds"] for run in runs if run["is_timed_alone"] and run["device"] == "cpu"]
    return (min(measured), False) if measured else (listing.seconds["book"], bool(listing.quick or listing.data))


def row(reference: Reference) -> list[str]:
    first = reference.runs[0]
    points = list(first["curve"].items())
    chosen = dict(points[:1] + [one for one in points if one[0] in ("10", "40")] + points[-1:])
    curve = ", ".join(f"{value:g} ({turn})" for turn, value in chosen.items())
    results = ", ".join(f"{value:.4g}" for value in reference.values)
    computers = ", ".join(dict.fromkeys(run["device"].upper() for run in reference.runs))
    cells = [f"`{reference.metric}` {results}", f"`{reference.curve}` {curve}" if curve else "-"]
    return [f"`{reference.name}`", *cells, reference.stated or "-", computers]


def with_table(page: Path, references: list[Reference]) -> str:
    """The page, with its table of reference runs brought up to date."""
    header = ["运行 / Run", "结果 / Result", "曲线（轮次）/ Curve (epoch)", "作者所述 / Stated", "设备 / Device"]
    table = markdown_table([header, *map(row, references)])
    return TABLE.sub(lambda found: f"{found[1]}\n{table}\n\n{found[2]}", page.read_text(encoding="utf-8"))
