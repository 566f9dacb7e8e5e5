"""The matrix's cells, generated from the manifests."""

from dataclasses import dataclass

from tlbook import catalog


@dataclass(frozen=True)
class Cell:
    listing_id: str
    choice: str = ""  # NAME=VALUE; empty for the listing's defaults

    @property
    def listing(self):
        return catalog.find(self.listing_id)

    def __str__(self):
        return f"{self.listing_id}:{self.choice}".rstrip(":")

    def options(self):
        shorter = [f"{name}={value}" for name, value in self.listing.quick_variants.items()]
        return ["--quick", *(f"--set={assignment}" for assignment in ([self.choice, *shorter] if self.choice else []))]


def cells():
    """Every listing, and every other value of each of its choices."""
    for listing in catalog.listings():
        yield Cell(listing.id)
        for name, values in listing.choices.items():
            yield from (Cell(listing.id, f"{name}={value}") for value in values[1:])


def broken_bounds(listing, metrics):
    return {
        name: (metrics.get(name), bound)
        for name, bound in listing.bounds.items()
        if not bound.get("min", -float("inf")) <= metrics.get(name, float("nan")) <= bound.get("max", float("inf"))
    }
