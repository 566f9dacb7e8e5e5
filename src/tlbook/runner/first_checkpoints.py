"""Migrates the first checkpoints, which each listing wrote in its own way, and under the online code's settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tlbook import storage
from tlbook.book.catalog import Listing
from tlbook.messages import say
from tlbook.runner.identity import Identity, began_without_digests
from tlbook.runner.results import CHECKPOINT

# By listing: from what it saved as its progress, the finished turns and the variables to carry over.
PROGRESS: dict[str, Callable[..., tuple[int, dict[str, Any]]]] = {
    "ch05/word2vec": lambda step, data_index, losses: (step, {"data_index": data_index, "losses": losses}),
    "ch07/pong": lambda scores: (len(scores), {"scores": scores}),
    "ch14/word_vectors": lambda step, data_index: (step, {"data_index": data_index}),
}
# By listing: from its variables, what it knew its data by.
DATA: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(
        ["ch05/word2vec", "ch06/generate_text", "ch14/word_vectors"],
        lambda names: (len(names["data"]), sum(names["data"])),
    ),
    "ch08/dcgan": lambda names: len(names["files"]),
    "ch11/u_net": lambda names: [patient.name for patient in names["training"]],
    "ch12/gan_cls": lambda names: (len(names["training"]), names["vocab"].reverse_vocab),
    "ch13/srgan": lambda names: len(names["training"]),
    "ch14/classifier": lambda names: float(names["vectors"].table.sum()),
    "appendix/click_model": lambda names: names["clicks"].identity,
}
RENAMED_LAYERS = ("ch03/sparse_autoencoder", "ch03/interpolation")


def stored_settings(folder: Path, listing: Listing, given: dict[str, Any], is_quick: bool) -> dict[str, Any]:
    """Those of the folder's checkpoint that the same command gave it, where defaults or quick values have changed."""
    online, quick = listing.presets.get("online", {}), listing.quick if is_quick else {}
    if not ((online or quick) and (folder / CHECKPOINT).exists()):
        return {}
    saved = storage.load(folder / CHECKPOINT)
    if not began_without_digests(saved) or saved["settings"].get("listing") != listing.path.stem:
        return {}
    stored = online | renamed(saved["settings"], listing)
    untyped = [name for name in online | quick if name not in given or given[name] == quick.get(name)]
    settings = {name: stored[name] for name in untyped if name in stored and stored[name] != given.get(name)}
    if settings:
        say("weights.stored_settings", settings=", ".join(f"{name}={value}" for name, value in settings.items()))
    return settings


def renamed(settings: dict[str, Any], listing: Listing) -> dict[str, Any]:
    return {listing.renamed.get(name, name): value for name, value in settings.items()}


def upgraded(saved: dict[str, Any], listing: Listing, identity: Identity) -> dict[str, Any]:
    """The checkpoint as the runner would have written it."""
    if "code" in saved or saved["settings"].get("listing") != listing.path.stem:
        return saved
    settings = saved["settings"] = renamed(saved["settings"], listing)
    settings |= {name: value for name, value in listing.presets.get("online", {}).items() if name not in settings}
    if listing.id in PROGRESS:
        [stage], (turns, saved["carried"]) = listing.loops.values(), PROGRESS[listing.id](*saved["progress"])
        saved["progress"] = ({stage: turns},)
    if listing.id in DATA and settings["data"] == DATA[listing.id](identity.run.observed.namespace):
        settings["data"] = identity.settings["data"]
    old_names = settings["network"].split()
    if listing.id in RENAMED_LAYERS and len(old_names) == len(identity.weights):
        layers = {old.split("/")[0]: new.split("/")[0] for old, new in zip(old_names, identity.weights, strict=True)}
        parts = {name: name.partition("/") for name in saved["variables"]}  # an optimizer's slots follow their layer
        new_names = [layers.get(layer, layer) + slash + rest for layer, slash, rest in parts.values()]
        saved["variables"] = dict(zip(new_names, saved["variables"].values(), strict=True))
        settings["network"] = identity.settings["network"]
    return saved
