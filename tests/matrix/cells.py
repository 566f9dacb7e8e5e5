"""The matrix's cells, generated from the manifests."""

from dataclasses import dataclass

from tlbook.book import catalog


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
    return [Cell(listing.id, choice) for listing in catalog.listings() for choice in listing.matrix_choices]
