"""The runner gives plain loops their checkpoints and progress, also where an earlier tlbook wrote the checkpoint."""

import shutil
import sys

import helpers
import numpy as np
import pytest

from tlbook import current, storage
from tlbook.runner import progress

RELEASED = helpers.TESTS / "fixtures/checkpoints_in_format_1"
# The commands that wrote them at commit b0b2e49, a longer training, and the steps that this adds.
COMMANDS = {
    "sparse": ("ch03/sparse_autoencoder --quick --set=n_hidden=1 --set=activation=relu", "n_epoch=61", 23),
    "interpolation": ("ch03/interpolation --quick --set=n_hidden=1", "n_epoch=61", 23),
    "word2vec": ("ch05/word2vec --quick --set=vocabulary_size=20 --set=embedding_size=2 --set=n_epoch=1", None, 0),
    "pong": ("ch07/pong --quick --set=n_hidden=1 --set=n_episodes=2", "n_episodes=4", 1),
}


def run(command, folder, *settings):
    options = [*command.split(), *(f"--set={one}" for one in settings if one), "--device=cpu", "--out=out"]
    return helpers.succeeded(helpers.tlbook("run", *options, cwd=folder)), helpers.result_in(folder / "out")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_released_checkpoint_resumes_under_its_own_settings_and_layer_names(name, tmp_path):
    command, longer, steps = COMMANDS[name]
    (tmp_path / "out").mkdir()
    before = storage.load(shutil.copy(RELEASED / f"{name}.npz", tmp_path / "out/checkpoint.npz"))
    output, result = run(command, tmp_path, longer)
    assert ("Resuming" in output, result["steps"]) == (True, steps)
    after = storage.load(tmp_path / "out/checkpoint.npz")
    first_weights = [next(iter(saved["variables"].values())) for saved in (before, after)]
    assert np.corrcoef([weights.ravel() for weights in first_weights])[0, 1] > 0.9
    assert "Resuming" in run(command, tmp_path, longer)[0]


@pytest.mark.parametrize("listing_id", ["ch02/mnist_simple", "ch02/mlp_dropout1"])
def test_chapter_2_goes_on_with_the_epoch_that_was_cut_short(listing_id, tmp_path):
    run(f"{listing_id} --quick --max-steps=15", tmp_path, "n_epoch=4")  # an epoch has six steps
    output, result = run(f"{listing_id} --quick", tmp_path, "n_epoch=4")
    assert (result["steps"], result["epochs"]) == (12, {"training": 4})
    assert "Epoch 1 of" not in output


def test_a_q_table_is_carried_over(tmp_path):
    _, first = run("ch07/frozenlake_q_table", tmp_path, "n_episodes=1500")
    _, again = run("ch07/frozenlake_q_table", tmp_path, "n_episodes=1501")
    carried = storage.load(tmp_path / "out/checkpoint.npz")["carried"]
    assert 0 < again["steps"] < 100 < first["steps"]
    assert (len(carried["rewards"]), np.count_nonzero(carried["Q"]) > 20) == (1501, True)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_loop_that_trains_gets_its_expected_time_and_on_a_terminal_a_bar(is_terminal, monkeypatch, capsys):
    monkeypatch.setattr(progress, "TIMING_SECONDS", 0)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    assert list(progress.with_progress(range(9), current.run)) == list(range(9))
    assert capsys.readouterr().out == ""
    for _ in progress.with_progress(range(9), current.run):
        current.run.observed.steps += 5
    output = capsys.readouterr().out
    assert ("Expected training time" in output, "45 steps" in output, "2/9" in output) == (True, True, is_terminal)
