"""Pairs the nodes of two graphs with the fewest edits, as a text diff pairs lines. Names only break ties."""

import functools
import itertools
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tlbook.blueprint.comparison import facts
from tlbook.blueprint.model import Blueprint, Node

ANY_ORDER = {"Add", "Mul", "Maximum", "Minimum", "Equal", "NotEqual", "SquaredDifference", "LogicalAnd", "LogicalOr"}
LONGEST_GAP = 8  # of extra or missing nodes, beyond the difference in depth; it keeps large graphs quick
NAME_COST = 0.001
LOSS_COSTS = {"layer": 0.6, "input": 1, "constant": 0.1}


@dataclass
class Step:
    action: str  # match, equivalent, extra (a node of mine) or missing (a node of theirs)
    pairs: list[tuple[int, int]]  # what is aligned beneath
    # By edit, for this step and all beneath it: a layer that is reached along several paths is paid for once.
    costs: dict[tuple[str, int, int], float]
    extra_terms: Sequence[int] = ()
    missing_terms: Sequence[int] = ()

    @functools.cached_property
    def cost(self) -> float:
        return sum(self.costs.values())


class Edit(NamedTuple):
    action: str
    mine: Node  # for `missing`, the node beneath the gap
    theirs: Node  # for `extra`, likewise
    my_consumer: Node | None
    their_consumer: Node | None


class Side:
    """One blueprint's nodes, which stand after their inputs."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.nodes, self.frontier = blueprint.nodes, blueprint.frontier
        self.depths: list[int] = []
        self.skeletons: list[int] = []  # equal where the same kinds of node are wired in the same way
        self.beneath: list[set[int]] = []
        for position, node in enumerate(self.nodes):
            self.beneath.append({position}.union(*(self.beneath[index] for index in node.inputs)))
            beneath = [self.skeletons[index] for index in node.inputs]
            self.depths.append(1 + max((self.depths[index] for index in node.inputs), default=0))
            self.skeletons.append(hash((node.type, *(sorted(beneath) if node.type in ANY_ORDER else beneath))))

    def cost_without(self, root: int, *kept: int) -> float:
        """Of leaving out `root`, and all beneath it that the `kept` nodes do not need."""
        if self.nodes[root].is_idle and kept == tuple(self.nodes[root].inputs):
            return NAME_COST
        lost = self.beneath[root].difference(*(self.beneath[index] for index in kept))
        return 0.7 + sum(LOSS_COSTS.get(self.nodes[index].kind, 0.3) for index in lost)


class Aligner:
    def __init__(self, mine: Blueprint, theirs: Blueprint) -> None:
        self.mine, self.theirs = Side(mine), Side(theirs)
        self.step = functools.cache(self.best_step)

    def cost(self, a: int, b: int) -> float:
        return self.step(a, b).cost

    def costs_of(self, pairs: list[tuple[int, int]]) -> dict[tuple[str, int, int], float]:
        return functools.reduce(operator.or_, (self.step(*pair).costs for pair in pairs), {})

    def best_step(self, a: int, b: int) -> Step:
        mine, theirs = self.mine.nodes[a], self.theirs.nodes[b]
        steps = [self.match(a, b)]
        if self.mine.skeletons[a] == self.theirs.skeletons[b]:
            return steps[0]  # even if the probes agree: a tiny term can hide from them
        if facts.compute_the_same(mine, theirs):
            steps.append(self.pair_up("equivalent", self.mine.frontier(a), self.theirs.frontier(b)))
        lead = self.mine.depths[a] - self.theirs.depths[b]
        for below in mine.inputs if lead > -LONGEST_GAP and mine.kind != "optimizer" else ():
            skipped = {("extra", a, below): self.mine.cost_without(a, below)}
            steps.append(Step("extra", [(below, b)], self.costs_of([(below, b)]) | skipped))
        for below in theirs.inputs if lead < LONGEST_GAP and theirs.kind != "optimizer" else ():
            skipped = {("missing", b, below): self.theirs.cost_without(b, below)}
            steps.append(Step("missing", [(a, below)], self.costs_of([(a, below)]) | skipped))
        return min(steps, key=lambda step: step.cost)

    def match(self, a: int, b: int) -> Step:
        mine, theirs = self.mine.nodes[a], self.theirs.nodes[b]
        if {mine.type, theirs.type} & ANY_ORDER or len(mine.inputs) != len(theirs.inputs) or mine.kind == "optimizer":
            step = self.pair_up("match", mine.inputs, theirs.inputs)
        else:
            pairs = list(zip(mine.inputs, theirs.inputs, strict=True))
            step = Step("match", pairs, self.costs_of(pairs))
        if cost := change_cost(mine, theirs):
            step.costs["match", a, b] = cost
        return step

    def pair_up(self, action: str, mine: list[int], theirs: list[int]) -> Step:
        """Where order does not matter: the cheapest pairs first."""
        pairs, mine, theirs = [], list(mine), list(theirs)
        while mine and theirs:
            a, b = min(itertools.product(mine, theirs), key=lambda pair: self.cost(*pair))
            pairs.append((a, b))
            mine.remove(a)
            theirs.remove(b)
        costs = self.costs_of(pairs)
        costs |= {("extra", a, a): self.mine.cost_without(a, *(pair[0] for pair in pairs)) for a in mine}
        costs |= {("missing", b, b): self.theirs.cost_without(b, *(pair[1] for pair in pairs)) for b in theirs}
        return Step(action, pairs, costs, mine, theirs)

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
            my_consumer = my_consumer if step.action == "missing" or is_switched_off(mine) else mine
            their_consumer = their_consumer if step.action == "extra" or is_switched_off(theirs) else theirs
            waiting += [(*pair, my_consumer, their_consumer) for pair in reversed(step.pairs)]


def is_switched_off(node: Node) -> bool:
    """Such a dropout's line is the feed's, which is no place to blame for a layer beneath it."""
    return node.type == "dropout" and node.is_idle


def change_cost(mine: Node, theirs: Node) -> float:
    if mine.kind != theirs.kind or (mine.type != theirs.type and (mine.is_idle or theirs.is_idle)):
        return 3
    if mine.type != theirs.type:
        return 1.1 if mine.kind != "call" else 3
    changed = len(facts.differences(mine, theirs))
    is_renamed = mine.label.rpartition("/")[2] != theirs.label.rpartition("/")[2]
    other_size = mine.kind == "weights" and mine.size != theirs.size
    return (min(0.5 + 0.1 * changed, 0.9) if changed else 0) + NAME_COST * (is_renamed + other_size)
