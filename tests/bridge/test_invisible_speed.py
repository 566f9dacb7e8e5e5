"""Seeded random networks look the same with and without speed-ups, from every side that a reader has."""

import pickle

import helpers
import numpy as np
import pytest

import tlbook
from tlbook import current

from . import random_graphs

HERE = helpers.TESTS / "bridge"


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    """For each seed: what is seen with speed-ups, the network, and what a process that never had them sees."""
    folder = tmp_path_factory.mktemp("graphs")
    helpers.succeeded(helpers.python(HERE / "random_graphs.py", folder / "plain", cwd=folder))
    plain = pickle.loads((folder / "plain/seen.pickle").read_bytes())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(current, "run", current.Run())
        tlbook.setup(device="cpu")
        import tensorflow as tf
        import tensorlayer as tl

        observed = [random_graphs.observe(tf, tl, seed, folder / f"fast/{seed}") for seed in random_graphs.SEEDS]
    fast, nets = zip(*observed, strict=True)
    helpers.succeeded(helpers.python(HERE / "plain_tensorflow.py", folder, cwd=folder))
    for name, side in (("fast", fast), ("plain", plain)):
        for seed, seen in enumerate(side):
            seen |= pickle.loads((folder / f"{name}/{seed}/opened.pickle").read_bytes())
    return fast, nets, plain


def is_same(ours, theirs):
    if isinstance(theirs, list | tuple):
        return type(ours) is type(theirs) and len(ours) == len(theirs) and all(map(is_same, ours, theirs))
    if not all(isinstance(one, np.ndarray | np.number) for one in (ours, theirs)):
        return type(ours) is type(theirs) and ours == theirs
    scale = np.abs(np.nan_to_num(theirs)).max(initial=1)
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=1e-4, atol=1e-5 * scale, equal_nan=True)


def test_nothing_shows(sides):
    fast, nets, plain = sides
    seeds = random_graphs.SEEDS
    differences = {
        seed: [key for key in plain[seed] if not is_same(fast[seed].get(key), plain[seed][key])] for seed in seeds
    }
    assert {seed: keys for seed, keys in differences.items() if keys} == {}

    # Sameness means little unless the speed-ups were at work, and each export opened.
    trained_faster = [net for net in nets if any(route and route.targets for route in net.routes.values())]
    assert {layer for net in trained_faster for layer in net.layers} >= set(random_graphs.FASTER_LAYERS)
    assert {net.loss_function for net in trained_faster} == set(random_graphs.LOSSES)
    for key in ("second order", "from_meta_graph", "from_saved_model", "from_frozen_graph", "from_tflite"):
        assert sum(not isinstance(seen[key], str) for seen in fast) >= 3, key
