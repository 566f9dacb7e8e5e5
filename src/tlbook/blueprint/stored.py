"""Blueprints kept beside the listings, so that `diff` runs only the reader's file and CI needs no checkout."""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any

from tlbook.blueprint.job import Job
from tlbook.blueprint.model import FORMAT, Blueprint
from tlbook.blueprint.record import record, record_all
from tlbook.book import source
from tlbook.book.catalog import Listing
from tlbook.paths import atomic_write


def job_for(listing: Listing, overrides: dict[str, Any]) -> Job:
    return Job(listing.path, overrides, needs=listing.needs)


def path_of(listing: Listing, suffix: str = "") -> Path:
    return listing.path.parent / "blueprints" / f"{listing.path.stem}{suffix}.json"


def fingerprint(listing: Listing) -> str:
    return hashlib.sha256(repr((FORMAT, source.read(listing.path).code, listing.variants)).encode()).hexdigest()


def read(path: Path, made_from: str) -> dict[str, Blueprint] | None:
    """The blueprints by variant, unless they are missing or were made from something else."""
    stored = json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    if stored.get("made_from") != made_from:
        return None
    return {variant: Blueprint.from_json(data) for variant, data in stored["variants"].items()}


def write(path: Path, made_from: str, blueprints: dict[str, Blueprint]) -> None:
    variants = {variant: blueprint.to_json() for variant, blueprint in blueprints.items()}
    path.parent.mkdir(exist_ok=True)
    with atomic_write(path) as file:
        file.write(json.dumps({"made_from": made_from, "variants": variants}, separators=(",", ":")).encode() + b"\n")


def of_listing(listing: Listing) -> dict[str, Blueprint] | None:
    return read(path_of(listing), fingerprint(listing))


@functools.cache
def variants_of(listing: Listing) -> dict[str, Blueprint]:
    """A listing that has been changed is recorded afresh."""
    return of_listing(listing) or {"": record(job_for(listing, {}))}


def record_listings(listings: list[Listing]) -> None:
    blueprints = iter(record_all(job_for(one, overrides) for one in listings for overrides in one.variants.values()))
    for listing in listings:
        write(path_of(listing), fingerprint(listing), {variant: next(blueprints) for variant in listing.variants})
