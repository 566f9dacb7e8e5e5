"""The listings, as each chapter's chapter.toml describes them."""

import math
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tlbook.messages import TlbookError, suggestion
from tlbook.paths import CHAPTERS

MANIFEST = "chapter.toml"
LENGTHS = ("n_epoch", "n_steps", "n_episodes")  # of training
INTERVALS = ("print_freq", "print_interval", "save_freq", "sample_freq")


@dataclass(frozen=True)
class Listing:
    """One entry of a manifest. docs/listings.md describes the fields."""

    id: str
    path: Path
    title: dict[str, str]
    seconds: dict[str, float]
    metrics: list[str]
    bounds: dict[str, dict[str, float]]
    data: list[str] = field(default_factory=list)
    quick: dict[str, Any] = field(default_factory=dict)
    presets: dict[str, dict[str, Any]] = field(default_factory=dict)
    choices: dict[str, list[str]] = field(default_factory=dict)
    quick_variants: dict[str, Any] = field(default_factory=dict)
    bounds_for: dict[str, dict[str, dict[str, float]]] = field(default_factory=dict)
    multiple_of: dict[str, int] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    loops: dict[str, str] = field(default_factory=lambda: {"epoch": "training"})
    carry: list[str] = field(default_factory=list)
    free: list[str] = field(default_factory=list)
    stops_in_2018: dict[str, str] = field(default_factory=dict)
    needs: dict[str, Any] = field(default_factory=dict)
    pictures: list[str] = field(default_factory=list)
    upstream: list[dict[str, Any]] = field(default_factory=list)
    no_upstream: str = ""
    no_blueprint: str = ""
    uses_tensorflow: bool = True
    cpu_only: str = ""
    auto_device: str = "auto"
    too_slow_to_learn: str = ""

    def __hash__(self) -> int:
        return hash(self.path)

    @property
    def notebook(self) -> Path:
        return self.path.with_suffix(".ipynb")

    @property
    def may_change(self) -> list[str]:
        """The parameters that a resumed run need not keep."""
        return [*LENGTHS, *INTERVALS, *self.free]

    @property
    def variants(self) -> dict[str, dict[str, Any]]:
        """Parameter values by the variant's name: the default, then each choice, and each preset that is not one."""
        choices = {f"{name}={value}": {name: value} for name, values in self.choices.items() for value in values[1:]}
        presets = {f"preset={name}": values for name, values in self.presets.items() if values not in choices.values()}
        return {"": {}} | choices | presets

    @property
    def matrix_choices(self) -> list[str]:
        """What the matrix trains: the defaults, as an empty name, and each other value of each choice."""
        return [name for name in self.variants if not name.startswith("preset=")]

    def broken_bounds(self, metrics: dict[str, float], choice: str = "") -> dict[str, Any]:
        """A metric that is missing breaks its bound."""
        return {
            name: (metrics.get(name), bound)
            for name, bound in (self.bounds | self.bounds_for.get(choice, {})).items()
            if not bound.get("min", -math.inf) <= metrics.get(name, math.nan) <= bound.get("max", math.inf)
        }


def read_manifest(folder: Path) -> list[Listing]:
    manifest = tomllib.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    return [
        Listing(id=f"{manifest['chapter']}/{name}", path=folder / f"{name}.py", **entry)
        for name, entry in manifest["listings"].items()
    ]


def listings() -> list[Listing]:
    manifests = sorted(CHAPTERS.glob(f"*/{MANIFEST}"), key=lambda path: (path.parent.name.startswith("appendix"), path))
    return [listing for path in manifests for listing in read_manifest(path.parent)]


def with_blueprints() -> list[Listing]:
    return [listing for listing in listings() if not listing.no_blueprint]


def find(listing_id: str) -> Listing:
    by_id = {listing.id: listing for listing in listings()}
    if listing_id not in by_id:
        raise TlbookError("run.unknown_listing", name=listing_id, hint=suggestion(listing_id, by_id))
    return by_id[listing_id]


def resolve(target: str) -> tuple[Path, Listing | None]:
    """The file that an id or a path means, and its listing if a manifest beside it has one."""
    path = Path(target).absolute()
    if path.is_file():
        beside = read_manifest(path.parent) if path.with_name(MANIFEST).is_file() else []
        return path, next((listing for listing in beside if listing.path.stem == path.stem), None)
    if path.suffix:
        raise TlbookError("run.no_such_file", path=target)
    listing = find(target.replace("\\", "/").lower())
    return listing.path, listing
