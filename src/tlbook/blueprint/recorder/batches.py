"""Follows the batches that a script feeds: which part of the data it scores, and what goes wrong without a crash."""

import dataclasses
import zlib
from collections import defaultdict
from typing import Any

import numpy as np
import tensorflow as tf

from tlbook.blueprint.model import CallSite, Flaw, Scoring
from tlbook.blueprint.recorder import call_sites, feeding, known_data, shortening
from tlbook.blueprint.recorder.shortening import activity
from tlbook.bridge.tensorflow.sessions import plain_run

CHECKED_STEPS = 4  # after which the weights are fetched; that is slow for a large network


class Batches:
    """A `key` stands for one line of the script, reached through the same calls."""

    def __init__(self) -> None:
        self.scorings: dict[Any, Scoring] = {}
        self.flaws: dict[str, Flaw] = {}
        self.checksums: dict[Any, list[int]] = defaultdict(list)  # of the batches of a loop's turns
        self.first_batches: dict[Any, np.ndarray] = {}
        self.stale: dict[Any, CallSite] = {}

    def note(self, key: Any, feed: dict[tf.Tensor, Any], is_training: bool) -> None:
        for scoring in self.scorings.values() if is_training else ():
            scoring.is_final = False
        if activity.games or not (arrays := feeding.arrays_in(feed)):
            return
        batch, *beside = arrays
        if not len(batch):
            return self.note_empty(key)
        self.first_batches.setdefault(key, batch)
        if not (part := known_data.part_of(batch)):
            return
        self.note_repeats(key, batch, is_training)
        if any(known_data.has_other_labels(batch, other) for other in beside):
            self.add_flaw("other_labels", call_sites.call_given(part))
        if not is_training and (key, part) not in self.scorings:
            is_final = not any(loop.has_trained for loop in shortening.active)
            self.scorings[key, part] = Scoring(part, call_sites.call_given(part), is_final)

    def add_flaw(self, kind: str, site: CallSite | None = None) -> None:
        if kind not in self.flaws:
            self.flaws[kind] = Flaw(kind, site or call_sites.here())

    def note_repeats(self, key: Any, batch: np.ndarray, is_training: bool) -> None:
        """While the weights change, scoring the same examples again is no slip."""
        loop = next(reversed(shortening.active), None)
        if loop and (is_training or not loop.has_trained):
            turns = key, loop.at_start.runs
            checksums = self.checksums[turns]
            checksums.append(zlib.crc32(batch.tobytes()))
            if len(checksums) == 2 and not loop.is_short:  # a GAN feeds one batch twice
                self.stale[turns] = call_sites.here()

    def note_empty(self, key: Any) -> None:
        """The sample runs out early, so a number of batches that was typed is set against the whole set's size."""
        full, loop = self.first_batches.get(key), next(reversed(shortening.active), None)
        if full is None or not (loop and isinstance(loop.items, range)):
            return
        site = call_sites.loop_around()
        is_from_data = any(typed.value in (*known_data.whole_sizes, "labels") for typed in site.typed_values)
        whole = known_data.whole_sizes.get(known_data.part_of(full) or "training", 0)
        if is_from_data or (len(loop.items) - 1) * len(full) >= whole:
            counts = tuple(typed for typed in site.typed_values if typed.value == loop.items.stop)
            self.add_flaw("empty_batch", dataclasses.replace(site, typed_values=counts))

    def note_results(self, session: Any, feed: dict[tf.Tensor, Any], values: list[Any], trained: list[str]) -> None:
        """Of a training step. An empty batch has no mean, but that is a flaw of its own."""
        if all(len(array) for array in feeding.arrays_in(feed)):
            variables = [one for one in session.graph.get_collection("variables") if one.op.name in trained]
            weights = plain_run(session, variables) if activity.steps <= CHECKED_STEPS else []
            numbers = [value for value in values if isinstance(value, np.floating)]
            if not all(np.isfinite(one).all() for one in numbers + weights):
                self.add_flaw("nan")

    def found_flaws(self) -> list[Flaw]:
        for turns, site in self.stale.items():
            if len(set(self.checksums[turns])) == 1:
                self.add_flaw("stale_batch", site)
        return list(self.flaws.values())
