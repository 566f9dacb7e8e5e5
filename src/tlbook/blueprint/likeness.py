"""Quick measures of how like a listing a file is, by its text and by the parts of its graph."""

import functools
import math
import re
from collections import Counter
from pathlib import Path

from tlbook.blueprint import stored
from tlbook.blueprint.model import Blueprint
from tlbook.book import catalog, plain, source
from tlbook.book.catalog import Listing

SHORTLIST = 7
CLOSE_TEXT = 0.4
FEWEST_WORDS = 15  # the imports alone are like any listing


def words_in(code: str) -> set[str]:
    return set(re.findall(r"\d[\d.]*|[a-zA-Z_]\w*", re.sub("#.*", "", code)))


@functools.cache
def words_of_listings() -> dict[Listing, set[str]]:
    return {one: words_in(plain.script(source.read(one.path), {})) for one in catalog.with_blueprints()}


def of_text(path: Path) -> dict[Listing, float]:
    """From 0 to 1. A word counts the more, the fewer listings have it, and a file may be only a listing's start."""
    listings, mine = words_of_listings(), words_in(source.code_of(path))
    mine = mine if len(mine) >= FEWEST_WORDS else set()
    spread = Counter(word for words in listings.values() for word in words)

    def weight(words: set[str]) -> float:
        return math.fsum(math.log(1 + len(listings) / spread[word]) if spread[word] else 1 for word in words) or 1e-9

    return {
        listing: weight(mine & theirs) / weight(mine) ** 0.75 / weight(theirs) ** 0.25
        for listing, theirs in listings.items()
    }


def main_nodes(blueprint: Blueprint) -> set[int]:
    """What a script is about: its first training or, if it has none, its largest computation."""
    phases = blueprint.phases_of("training")[:1] or blueprint.phases
    return max((blueprint.beneath(phase.root) for phase in phases), key=len, default=set())


def parts(blueprint: Blueprint) -> Counter[str]:
    """How often each kind of node, and each layer's name, stands in the main computation."""
    nodes = [blueprint.nodes[index] for index in main_nodes(blueprint)]
    return Counter([node.type for node in nodes] + [node.label for node in nodes if node.label])


def layer_kinds(blueprint: Blueprint) -> set[str]:
    return {node.type for node in blueprint.nodes if node.kind == "layer"}


def shortlist(mine: Blueprint, by_text: dict[Listing, float]) -> list[Listing]:
    """Aligning two graphs is slow, so only the most similar listings are tried."""
    my_parts = parts(mine)

    def likeness(listing: Listing) -> float:
        theirs = map(parts, stored.variants_of(listing).values())
        return by_text[listing] + max(
            (my_parts & other).total() / ((my_parts | other).total() or 1) for other in theirs
        )

    return sorted(by_text, key=likeness, reverse=True)[:SHORTLIST]
