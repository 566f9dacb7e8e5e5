"""What goes into a training step: its batch, where that came from, and the library calls that prepared it."""

import contextlib
import dataclasses
import functools
import inspect
from collections import Counter
from typing import Any

import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook.blueprint.model import CallSite, Node
from tlbook.blueprint.recorder import call_sites, calls, known_data, shortening
from tlbook.bridge.readers_code import caller_frame
from tlbook.patching import TENSORLAYER, arguments_of, patch, wrap

# Augmentation and returns are part of the computation; batches and text can be prepared by hand just as well.
PREPARERS = {"prepro": tl.prepro, "rein": tl.rein, "iterate": tl.iterate, "nlp": tl.nlp}
POSITIONS = {"data_index", "unk_key", "eval_file", "word_counts_output_file", "thread_count", "action_list"}
EXTRA_WORDS = 100_000  # the sample has to fill any vocabulary of the book's, or sizes would shrink to fit it
VOCABULARY = 5_000  # lines in a recording's `create_vocab` file, so that a reader's other text is no difference
PROBED_MOVES = 100

latest_calls: dict[str, Node] = {}
calls_for_training: dict[str, Node] = {}  # those in a loop after the optimizer; not demonstrations


def arrays_in(feed: dict[tf.Tensor, Any]) -> list[np.ndarray]:
    """The largest, which holds the examples, comes first."""
    arrays = [np.asarray(value) for tensor, value in feed.items() if np.ndim(value) and tensor.op.type == "Placeholder"]
    return sorted(arrays, key=lambda array: (array.size, array.dtype.kind), reverse=True)


def describe(feed: dict[tf.Tensor, Any], site: CallSite) -> list[Node]:
    if not (arrays := arrays_in(feed)):
        return []
    largest = arrays[0]
    facts: dict[str, Any] = {"batch_size": len(largest)}
    if shortening.activity.games:  # how many moves they had is chance
        count = shortening.activity.games_per_update
        facts, site = {"games_per_update": count and count.value}, count.site if count else site
        if learned := q_learning_facts(arrays):
            typed_values = site.typed_values + call_sites.loop_around().typed_values
            facts, site = facts | learned, dataclasses.replace(site, typed_values=typed_values)
    facts["state_fed"] = any(tensor.op in calls.call_of and np.ndim(value) for tensor, value in feed.items())
    if largest.dtype.kind == "f" and largest.any() and not shortening.activity.games:
        facts["largest_value"] = float(f"{np.nanmax(np.abs(largest)):.2g}")
    facts["part"] = known_data.part_of(largest)
    # A call made in a worker thread has none of the reader's lines beneath it.
    placed = [node if node.site.line else dataclasses.replace(node, site=site) for node in latest_calls.values()]
    return [Node("call", "batch", site, facts), *placed]


def q_learning_facts(arrays: list[np.ndarray]) -> dict[str, Any]:
    """Of an agent that learns after each move, from the target reward + discount * (the next state's best value)."""
    move, future, loops = shortening.activity.last_move, shortening.activity.last_output, shortening.active
    targets = [array for array in arrays if array.shape == np.shape(future) and len(array) == 1]
    if not (move and targets and future.max()):
        return {}
    action, reward = move
    most_moves = len(loops[-1].items) if loops[1:] and isinstance(loops[-1].items, range) else None
    return {"discount": round(float((targets[0][0, action] - reward) / future.max()), 3), "most_moves": most_moves}


def batch_size(feed: dict[tf.Tensor, Any]) -> int | None:
    return next((node.facts.get("batch_size", PROBED_MOVES) for node in describe(feed, CallSite())), None)


def note_call(label: str, facts: dict[str, Any]) -> None:
    if label not in latest_calls or latest_calls[label].facts != facts:
        latest_calls[label] = Node("call", label, call_sites.here(), facts)
        if calls.update_of and shortening.active:
            calls_for_training[label] = latest_calls[label]


def prepare(label: str, function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A call that another of the library's functions makes is a part of that one."""
    with contextlib.suppress(TypeError):  # the call itself will say what is wrong
        arguments = arguments_of(function, args, kwargs)
        facts = calls.facts_of({name: arguments[name] for name in list(arguments)[1:] if name not in POSITIONS})
        caller = caller_frame().f_code.co_name
        if caller not in function.__globals__.get("__all__", ()) or caller == "threading_data":
            note_call(label, facts)
    return function(*args, **kwargs)


def load_padded_text8(load: Any, *args: Any, **kwargs: Any) -> list[str]:
    return load(*args, **kwargs) + [f"extra{number}" for number in range(EXTRA_WORDS)]


def create_fixed_vocab(create: Any, sentences: Any, word_counts_output_file: str, min_word_count: int = 1) -> Any:
    frequent = Counter(word for sentence in sentences for word in sentence)
    marks = [mark for mark in ("<S>", "</S>") if frequent.pop(mark, None)]
    words = marks + [word for word, _ in frequent.most_common()] + [f"extra{n}" for n in range(VOCABULARY)]
    return create([words[:VOCABULARY]], word_counts_output_file)


@patch(TENSORLAYER)
def watched_data() -> None:
    wrap(tl.nlp, "create_vocab", create_fixed_vocab)
    for prefix, module in PREPARERS.items():
        for name in module.__all__:
            if inspect.isfunction(getattr(module, name)) and name != "threading_data":
                wrap(module, name, functools.partial(prepare, f"{prefix}.{name}"))
    wrap(tl.files, "load_matt_mahoney_text8_dataset", load_padded_text8)
