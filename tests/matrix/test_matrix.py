import json
import math
import re
from pathlib import Path

import helpers
import pytest

from matrix.cells import Cell, cells

CELLS = cells()
GPU_CELLS = [cell for cell in CELLS if not cell.listing.cpu_only]
WORD2VEC = Cell("ch05/word2vec")
NUMBERS = {"zero", "one", "two", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve", "twenty"}


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("cell", "device"),
    [(cell, "cpu") for cell in CELLS] + [pytest.param(cell, "gpu", marks=pytest.mark.gpu) for cell in GPU_CELLS],
    ids=str,
)
def test_it_learns(cell, device, train, record_property):
    folder, _ = train(cell, device)
    result = helpers.result_in(folder)
    record_property("result", result)
    assert cell.listing.broken_bounds(result["metrics"], cell.choice) == {}
    assert {result["device"], *result["placement"].values()} == {device}
    assert bool(result["placement"]) == bool(result["steps"]) or cell.listing.cpu_only
    assert all((folder / picture).stat().st_size > 5000 for picture in cell.listing.pictures)


def replayed(cell, other, folder, *options):
    command = [Path(__file__).with_name("replay.py"), other, cell.listing_id, *cell.options(), *options]
    helpers.succeeded(helpers.python(*command, "--out=.", cwd=folder))
    return json.loads((folder / "replays.json").read_text())


def disagreements(replay):
    """Not of the weights' changes: a bias before batch normalisation has only rounding, which Adam magnifies."""
    whole = math.hypot(*(size for size, _ in replay["gradients"].values()))
    found = [name for name, (size, gap) in replay["gradients"].items() if not gap <= 1e-2 * size + 1e-5 * whole]
    return found + ["losses"] * (replay["other_losses"] != pytest.approx(replay["cpu_losses"], rel=1e-4))


@pytest.mark.gpu
@pytest.mark.parametrize("cell", GPU_CELLS, ids=str)
def test_the_gpu_agrees_with_the_cpu(cell, train, tmp_path):
    replays = replayed(cell, "gpu", tmp_path, *train.needed(cell.listing, "cpu"))
    for replay in replays:
        assert disagreements(replay) == [], replay
    if not replays:  # it trains nothing, so its results themselves have to agree
        on_cpu = helpers.result_in(train(cell, "cpu")[0])["metrics"]
        assert helpers.result_in(tmp_path)["metrics"] == pytest.approx(on_cpu, rel=1e-4)


@pytest.mark.parametrize(
    ("listing_id", "n_optimizers"),
    [("ch05/word2vec", 1), ("ch04/cifar10_tfrecord", 1), ("ch06/ptb", 1), ("ch08/dcgan", 2), ("ch09/keras_layers", 1)],
)
def test_a_replay_leaves_nothing_to_chance(listing_id, n_optimizers, tmp_path):
    """So whatever differs in the GPU's replay is the GPU's doing."""
    replays = replayed(Cell(listing_id), "cpu", tmp_path)
    assert len(replays) == n_optimizers
    for replay in replays:
        assert replay["other_losses"] == replay["cpu_losses"]
        assert replay["cpu_losses"][-1] < replay["cpu_losses"][0]
        assert all(gap == 0 for _, gap in replay["gradients"].values())


@pytest.mark.parametrize(("other", "agrees"), [("nudged", True), ("faulty", False)])
def test_the_comparison_bears_rounding_and_catches_a_fault(other, agrees, tmp_path):
    replays = replayed(Cell("ch12/gan_cls"), other, tmp_path)
    assert [not disagreements(replay) for replay in replays] == [agrees] * 3, replays


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_three_has_numbers_for_neighbours(seed, train, tmp_path):
    if seed == 0:
        _, output = train(WORD2VEC, "cpu")
    else:
        output = helpers.succeeded(helpers.tlbook("run", "ch05/word2vec", "--quick", f"--seed={seed}", cwd=tmp_path))
    neighbours = re.search(r"Nearest to three: (.*)", output)[1].split(", ")
    assert len(neighbours) == 8
    assert len(NUMBERS.intersection(neighbours)) >= 4


def test_gensim_loads_the_vectors(train):
    KeyedVectors = pytest.importorskip("gensim.models", reason="gensim does not build on Python 3.14").KeyedVectors
    folder, output = train(WORD2VEC, "cpu")
    vectors = KeyedVectors.load_word2vec_format(str(folder / "vectors.txt"))
    assert f"Nearest to three: {', '.join(word for word, _ in vectors.most_similar('three', topn=8))}" in output
    assert "Expected training time" in output


def test_require_gpu_turns_the_skip_into_a_failure():
    command = ["-m", "pytest", __file__, "-p", "no:cacheprovider", "-n0", "-k", "agrees and ch01", "--shard=1/99"]
    no_gpu = {"cwd": helpers.TESTS, "env": {"CUDA_VISIBLE_DEVICES": "-1"}}
    assert "TensorFlow sees no GPU" in helpers.succeeded(helpers.python(*command, **no_gpu))
    assert helpers.python(*command, "--require-gpu", **no_gpu).returncode == 1
