"""What goes into a training step: its batch, where that came from, and the library calls that prepared it."""

import contextlib
import dataclasses
import functools
import inspect
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook.blueprint.model import Node, Site
from tlbook.blueprint.recorder import calls, shortening, sites

# Augmentation and returns are part of the computation; batches and text can be prepared by hand just as well.
PREPARERS = {"prepro": tl.prepro, "rein": tl.rein, "iterate": tl.iterate, "nlp": tl.nlp}
POSITIONS = {"data_index", "unk_key", "eval_file", "word_counts_output_file", "thread_count", "action_list"}
PARTS = {6: ("training", "validation", "test"), 4: ("training", "test")}
EXTRA_WORDS = 100_000  # the sample has to fill any vocabulary of the book's, or sizes would shrink to fit it
VOCABULARY = 5_000  # lines in a recording's `create_vocab` file, so that a reader's other text is no difference
PROBED_MOVES = 100

latest_calls: dict[str, Node] = {}
calls_for_training: dict[str, Node] = {}  # those in a loop after the optimizer; not demonstrations
part_of: dict[bytes, str] = {}


def describe(feed: dict[tf.Tensor, Any], site: Site) -> list[Node]:
    arrays = [np.asarray(value) for tensor, value in feed.items() if np.ndim(value) and tensor.op.type == "Placeholder"]
    if not arrays:
        return []
    largest = max(arrays, key=lambda array: (array.size, array.dtype.kind))
    facts: dict[str, Any] = {"batch_size": len(largest)}
    if shortening.activity.games:  # how many moves they had is chance
        count = shortening.activity.games_per_update
        facts, site = {"games_per_update": count and count.value}, count.site if count else site
    facts["state_fed"] = any(tensor.op in calls.call_of and np.ndim(value) for tensor, value in feed.items())
    if largest.dtype.kind == "f" and largest.any() and not shortening.activity.games:
        facts |= {"largest_value": float(f"{np.abs(largest).max():.2g}"), "part": part_of.get(largest[0].tobytes())}
    # A call made in a worker thread has none of the reader's lines beneath it.
    placed = [node if node.site.line else dataclasses.replace(node, site=site) for node in latest_calls.values()]
    return [Node("call", "batch", site, facts), *placed]


def batch_size(feed: dict[tf.Tensor, Any]) -> int | None:
    return next((node.facts.get("batch_size", PROBED_MOVES) for node in describe(feed, Site())), None)


def note_call(label: str, facts: dict[str, Any]) -> None:
    if label not in latest_calls or latest_calls[label].facts != facts:
        latest_calls[label] = Node("call", label, sites.here(), facts)
        if calls.update_of and shortening.active:
            calls_for_training[label] = latest_calls[label]


def watched_preparer(function: Callable[..., Any], label: str) -> Callable[..., Any]:
    @functools.wraps(function)
    def prepare(*args: Any, **kwargs: Any) -> Any:
        with contextlib.suppress(TypeError):  # the call itself will say what is wrong
            arguments = calls.bind(function, args, kwargs)
            facts = calls.facts_of({name: arguments[name] for name in list(arguments)[1:] if name not in POSITIONS})
            caller = sys._getframe(1).f_code.co_name
            is_nested = caller in function.__globals__.get("__all__", ()) and caller != "threading_data"
            if not is_nested:
                note_call(label, facts)
        return function(*args, **kwargs)

    return prepare


def watched_loader(load: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(load)
    def load_watched(*args: Any, **kwargs: Any) -> Any:
        loaded = load(*args, **kwargs)
        if load.__name__ == "load_matt_mahoney_text8_dataset":
            return loaded + [f"extra{number}" for number in range(EXTRA_WORDS)]
        for part, examples in zip(PARTS.get(len(loaded), ()), loaded[::2], strict=False):
            if isinstance(examples, np.ndarray):
                sites.known_data[id(examples)] = (part, examples)
                part_of.update({example.tobytes(): part for example in examples})
        return loaded

    return load_watched


def with_fixed_size(create_vocab: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(create_vocab)
    def create_fixed(sentences: Any, word_counts_output_file: str, min_word_count: int = 1) -> Any:
        frequent = Counter(word for sentence in sentences for word in sentence)
        marks = [mark for mark in ("<S>", "</S>") if frequent.pop(mark, None)]
        words = marks + [word for word, _ in frequent.most_common()] + [f"extra{n}" for n in range(VOCABULARY)]
        return create_vocab([words[:VOCABULARY]], word_counts_output_file)

    return create_fixed


def install() -> None:
    tl.nlp.create_vocab = with_fixed_size(tl.nlp.create_vocab)
    for prefix, module in PREPARERS.items():
        for name in module.__all__:
            if inspect.isfunction(function := getattr(module, name)) and name != "threading_data":
                setattr(module, name, watched_preparer(function, f"{prefix}.{name}"))
    for name, function in inspect.getmembers(tl.files, inspect.isfunction):
        if name.startswith("load_") and name.endswith("_dataset"):
            setattr(tl.files, name, watched_loader(function))
