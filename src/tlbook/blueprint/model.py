"""A blueprint as data. It holds numbers and API names, and none of the script's text."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any

from tlbook.walking import in_order

FORMAT = 1  # a list or a field that a file lacks is empty


@dataclass(frozen=True)
class TypedValue:
    """A value that went into a call, and the line where it was typed."""

    value: Any  # a number, a short string, None, or the name of a library function
    line: int
    file: str = ""  # empty for the script itself
    keywords: tuple[str, ...] = ()  # the keyword arguments that it sits in
    route: tuple[int, ...] = ()  # the lines that name each variable that it came through, from the call outwards


@dataclass(frozen=True)
class CallSite:
    """A call in the reader's code."""

    line: int = 0
    file: str = ""
    statement: int = 0  # the first line of the statement around it
    typed_values: tuple[TypedValue, ...] = ()


@dataclass
class Node:
    # optimizer, layer (it has weights), call (dropout, clipping, data preparation), op, or a leaf:
    # input, variable, weights (a layer's, used outside it), constant, random
    kind: str
    type: str
    site: CallSite
    facts: dict[str, Any] = field(default_factory=dict)
    inputs: list[int] = field(default_factory=list)  # positions in Blueprint.nodes
    variables: list[str] = field(default_factory=list)  # those it uses; for an optimizer, those it updates
    label: str = ""  # the name of the TensorLayer layer that it is, if it is one
    size: int | None = None  # the number of values that it puts out
    digest: list[float] | None = None  # of an op's output, when every layer and input puts out probe values

    @property
    def is_computed(self) -> bool:
        return self.kind in ("op", "constant")

    @property
    def is_idle(self) -> bool:
        """It changes no value, so one script may have it and the other not."""
        return self.facts["keep"] == 1 if self.type == "dropout" else self.type == "Reshape" and bool(self.label)


@dataclass
class Phase:
    kind: str  # training, evaluation, or unrun for what was built and never run
    root: int
    site: CallSite
    feeding: list[int] = field(default_factory=list)  # the batch, and the calls that prepared it


@dataclass
class Count:
    """How long training goes on (`length`) or how often it reports (`interval`)."""

    kind: str
    value: float
    site: CallSite
    unit: str = ""  # epochs, steps or games


@dataclass
class Scoring:
    """A place where the network is run on a known part of the book's data, without training."""

    part: str  # training, validation or test
    site: CallSite
    is_final: bool = False  # no training follows it, and no training loop is around it


@dataclass
class Flaw:
    """Something that went wrong as the script ran, though it did not crash."""

    kind: str  # empty_batch, stale_batch, other_labels or nan
    site: CallSite


@dataclass
class Problem:
    kind: str  # typo, crash, timeout, input or unreadable
    message: str = ""
    line: int = 0
    file: str = ""
    error: str = ""  # a crash's exception type


@dataclass
class Fed:
    """An array that went into the network, or a table at the end of a script that has none."""

    kind: str  # training, prediction or table
    step: int
    shape: list[int]
    numbers: list[float]  # the least, the greatest, the mean and a checksum


@dataclass
class Blueprint:
    nodes: list[Node] = field(default_factory=list)
    phases: list[Phase] = field(default_factory=list)
    counts: list[Count] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)  # variables that were trained or assigned
    problems: list[Problem] = field(default_factory=list)
    fed: list[Fed] = field(default_factory=list)  # only of a recording on made-up input
    scorings: list[Scoring] = field(default_factory=list)
    flaws: list[Flaw] = field(default_factory=list)

    def phases_of(self, kind: str) -> list[Phase]:
        return [phase for phase in self.phases if phase.kind == kind]

    def beneath(self, *roots: int, only_through_ops: bool = False) -> set[int]:
        """These nodes and all that they are computed from."""
        nodes = self.nodes
        return set(in_order(roots, lambda at: () if only_through_ops and nodes[at].kind != "op" else nodes[at].inputs))

    def expression(self, root: int) -> list[Node]:
        """The ops and constants between `root` and the layers beneath it."""
        nodes = [self.nodes[index] for index in sorted(self.beneath(root, only_through_ops=True))]
        return [node for node in nodes if node.is_computed]

    def frontier(self, root: int) -> list[int]:
        """The layers, inputs and variables that that expression starts from."""
        return [
            index for index in sorted(self.beneath(root, only_through_ops=True)) if not self.nodes[index].is_computed
        ]

    def loss_beneath(self, optimizer: int) -> int:
        node = self.nodes[optimizer]
        is_above_loss = node.kind == "optimizer" or node.type.startswith("clip_by")
        return self.loss_beneath(node.inputs[0]) if is_above_loss and node.inputs else optimizer

    def to_json(self) -> dict[str, Any]:
        sites: dict[CallSite, int] = {}

        def plain(item: Any) -> dict[str, Any]:
            fields = {name: value for name, value in vars(item).items() if value not in (None, "", [], {})}
            return fields | ({"site": sites.setdefault(item.site, len(sites))} if "site" in fields else {})

        parts = {name: list(map(plain, getattr(self, name))) for name in ("nodes", "phases", "counts", "problems")}
        parts |= {name: list(map(plain, items)) for name in ("scorings", "flaws") if (items := getattr(self, name))}
        parts |= {"fed": list(map(vars, self.fed))} if self.fed else {}
        return {"format": FORMAT, **parts, "changed": self.changed, "sites": list(map(dataclasses.astuple, sites))}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Blueprint":
        if data["format"] != FORMAT:
            raise ValueError(f"a blueprint of format {data['format']}, where this tlbook reads {FORMAT}")
        sites = [
            CallSite(
                line,
                file,
                statement,
                tuple(
                    TypedValue(value, at, where, tuple(words), tuple(route))
                    for value, at, where, words, route in typed_values
                ),
            )
            for line, file, statement, typed_values in data["sites"]
        ]

        def items(name: str, kind: Any) -> list[Any]:
            stored = data.get(name, [])
            return [kind(**item | ({"site": sites[item["site"]]} if "site" in item else {})) for item in stored]

        return cls(
            items("nodes", Node),
            items("phases", Phase),
            items("counts", Count),
            data["changed"],
            items("problems", Problem),
            items("fed", Fed),
            items("scorings", Scoring),
            items("flaws", Flaw),
        )
