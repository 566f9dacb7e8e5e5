"""Pairs the nodes of two graphs with the fewest edits, as a text diff pairs lines. Names only break ties."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from tlbook.blueprint.comparison import facts
from tlbook.blueprint.model import Blueprint, Node

ANY_ORDER = {"Add", "Mul", "Maximum", "Minimum", "Equal", "NotEqual", "SquaredDifference", "LogicalAnd", "LogicalOr"}
LONGEST_GAP = 8  # of extra or missing nodes, beyond the difference in depth; it keeps large graphs quick
NAME_COST = 0.001


class Step(NamedTuple):
    cost: float
    action: str  # match, equivalent, extra (a node of mine) or missing (a node of theirs)
    pairs: list[tuple[int, int]]  # what is aligned beneath
    extra_terms: list[int] = []
    missing_terms: list[int] = []


class Edit(NamedTuple):
    action: str
    mine: Node  # for `missing`, the node beneath the gap
    theirs: Node  # for `extra`, likewise
    my_consumer: Node | None
    their_consumer: Node | None


class Side:
    """One blueprint's nodes, which stand after their inputs."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.nodes = blueprint.nodes
        self.depths: list[int] = []
        self.skeletons: list[int] = []  # equal where the same kinds of node are wired in the same way
        for node in self.nodes:
            beneath = [self.skeletons[index] for index in node.inputs]
            self.depths.append(1 + max((self.depths[index] for index in node.inputs), default=0))
            self.skeletons.append(hash((node.type, *(sorted(beneath) if node.type in ANY_ORDER else beneath))))

    def frontier(self, root: int) -> list[int]:
        """The layers, inputs and variables that the expression at `root` is made of."""
        found, waiting = {}, [root]
        while waiting:
            if (index := waiting.pop()) not in found:
                found[index] = self.nodes[index].kind
                waiting += self.nodes[index].inputs if found[index] == "op" else []
        return [index for index, kind in found.items() if kind not in ("op", "constant")]


class Aligner:
    def __init__(self, mine: Blueprint, theirs: Blueprint) -> None:
        self.mine, self.theirs = Side(mine), Side(theirs)
        self.step = functools.cache(self.best_step)

    def cost(self, a: int, b: int) -> float:
        return self.step(a, b).cost

    def best_step(self, a: int, b: int) -> Step:
        mine, theirs = self.mine.nodes[a], self.theirs.nodes[b]
        if self.mine.skeletons[a] == self.theirs.skeletons[b]:
            return self.match(a, b)  # even if the probes agree: a tiny term can hide from them
        steps = [self.match(a, b)]
        if facts.compute_the_same(mine, theirs):
            steps.append(self.pair_up("equivalent", self.mine.frontier(a), self.theirs.frontier(b)))
        lead = self.mine.depths[a] - self.theirs.depths[b]
        if lead > -LONGEST_GAP and mine.kind != "optimizer":
            steps += [Step(skip_cost(mine) + self.cost(below, b), "extra", [(below, b)]) for below in mine.inputs]
        if lead < LONGEST_GAP and theirs.kind != "optimizer":
            steps += [Step(skip_cost(theirs) + self.cost(a, below), "missing", [(a, below)]) for below in theirs.inputs]
        return min(steps, key=lambda step: step.cost)

    def match(self, a: int, b: int) -> Step:
        mine, theirs = self.mine.nodes[a], self.theirs.nodes[b]
        if {mine.type, theirs.type} & ANY_ORDER or len(mine.inputs) != len(theirs.inputs) or mine.kind == "optimizer":
            step = self.pair_up("match", mine.inputs, theirs.inputs)
        else:
            pairs = list(zip(mine.inputs, theirs.inputs, strict=True))
            step = Step(sum(self.cost(*pair) for pair in pairs), "match", pairs)
        return step._replace(cost=step.cost + change_cost(mine, theirs))

    def pair_up(self, action: str, mine: list[int], theirs: list[int]) -> Step:
        """Where order does not matter: the cheapest pairs first."""
        pairs, mine, theirs = [], list(mine), list(theirs)
        while mine and theirs:
            a, b = min(itertools.product(mine, theirs), key=lambda pair: self.cost(*pair))
            pairs.append((a, b))
            mine.remove(a)
            theirs.remove(b)
        unpaired = sum(self.mine.depths[a] for a in mine) + sum(self.theirs.depths[b] for b in theirs)
        cost = sum(self.cost(*pair) for pair in pairs) + len(mine + theirs) + 0.3 * unpaired
        return Step(cost, action, pairs, mine, theirs)

    def edits(self, a: int, b: int) -> Iterator[Edit]:
        """Every pairing beneath `a` and `b`, from the top down; matches too."""
        seen = set()
        waiting: list[tuple[int, int, Node | None, Node | None]] = [(a, b, None, None)]
        while waiting:
            a, b, my_consumer, their_consumer = waiting.pop()
            if (a, b) in seen:
                continue
            seen.add((a, b))
            mine, theirs, step = self.mine.nodes[a], self.theirs.nodes[b], self.step(a, b)
            yield Edit(step.action, mine, theirs, my_consumer, their_consumer)
            yield from (Edit("extra term", self.mine.nodes[term], theirs, mine, theirs) for term in step.extra_terms)
            for term in step.missing_terms:
                yield Edit("missing term", mine, self.theirs.nodes[term], mine, theirs)
            my_consumer = my_consumer if step.action == "missing" or mine.is_idle else mine
            their_consumer = their_consumer if step.action == "extra" or theirs.is_idle else theirs
            waiting += [(*pair, my_consumer, their_consumer) for pair in reversed(step.pairs)]


def skip_cost(node: Node) -> float:
    return NAME_COST if node.is_idle else 1 + 0.4 * (len(node.inputs) - 1) + 0.2 * (node.kind == "layer")


def change_cost(mine: Node, theirs: Node) -> float:
    if mine.kind != theirs.kind:
        return 3
    if mine.type != theirs.type:
        return 1.1 if mine.kind != "call" else 3
    changed = len(facts.differences(mine, theirs))
    is_renamed = mine.label.rpartition("/")[2] != theirs.label.rpartition("/")[2]
    other_size = mine.kind == "weights" and mine.size != theirs.size
    return (min(0.5 + 0.1 * changed, 0.9) if changed else 0) + NAME_COST * (is_renamed + other_size)
