"""Trains the same listings on the same data today and on the 2018 stack, and prints the table of docs/results.md."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks.translate import translated
from tlbook import catalog, paths
from tlbook.datasets.corpus import split_tokens

HERE = Path(__file__).parent
HELPERS = ("evaluation", "frozen_lake")


class Trial(NamedTuple):
    listing: str
    settings: dict[str, Any]
    metric: str
    n_seeds: int = 1


TRIALS = [
    Trial("ch02/mlp_dropout1", {"n_epoch": 10}, "test_accuracy"),
    Trial("ch03/mlp", {"n_epoch": 10}, "test_accuracy"),
    Trial("ch03/sparse_autoencoder", {"n_epoch": 5}, "test_error"),
    Trial("ch03/denoising_autoencoder", {"n_epoch": 5}, "test_error"),
    Trial("ch03/stacked_autoencoder", {"n_pretrain_epoch": 2, "n_epoch": 5}, "test_accuracy"),
    Trial("ch04/mnist_cnn", {"n_epoch": 2}, "test_accuracy"),
    Trial("ch06/generate_text", {"n_epoch": 3}, "valid_perplexity"),
    Trial("ch07/frozenlake_q_table", {}, "greedy_success", n_seeds=5),
    Trial("ch07/frozenlake_q_network", {"n_episodes": 2000}, "greedy_success", n_seeds=3),
    Trial("ch07/cartpole", {}, "mean_length", n_seeds=3),
    Trial("ch09/keras_layers", {"n_epoch": 3}, "test_accuracy"),
    Trial("ch09/custom_layer", {"n_epoch": 10}, "test_accuracy"),
]


def measured(command: list[Any], trial: Trial, folder: Path) -> float:
    process = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if process.returncode:
        raise SystemExit(process.stdout[-2000:] + process.stderr[-2000:])
    return json.loads((folder / "result.json").read_text(encoding="utf-8"))["metrics"][trial.metric]


def both_stacks(trial: Trial, seed: int, python_2018: Path, fashion: Path, speeches: Path) -> tuple[float, float]:
    listing = catalog.find(trial.listing)
    settings = trial.settings | ({"corpus": str(speeches)} if "speeches" in listing.data else {})
    job = {
        "code": translated(listing.path, settings),
        "helpers": {f"tlbook.lessons.{name}": translated(paths.PACKAGE / f"lessons/{name}.py", {}) for name in HELPERS},
        "tokens": split_tokens(speeches.read_text(encoding="utf-8")),
        "metrics": [trial.metric],
        "seed": seed,
    }
    options = [f"--seed={seed}", "--device=cpu", "--out=.", *(f"--set={k}={v}" for k, v in settings.items())]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(fashion, folder / "data/mnist")
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        today = measured([sys.executable, HERE / "run_today.py", listing.id, *options], trial, folder)
        return today, measured([python_2018, HERE / "run_2018.py"], trial, folder)


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--python-2018", type=Path, required=True, help="The Python of the 2018 stack.")
@click.option("--fashion", type=Path, default="/usr/share/datasets/fashion-mnist", help="Fashion-MNIST's four files.")
@click.option("--speeches", type=Path, required=True, help="The authors' trump_text.txt.")
def main(ids: tuple[str, ...], **places: Path) -> None:
    places = {name: path.absolute() for name, path in places.items()}
    for trial in (trial for trial in TRIALS if trial.listing in ids or not ids):
        pairs = [both_stacks(trial, seed, **places) for seed in range(trial.n_seeds)]
        columns = [", ".join(f"{value:.3g}" for value in values) for values in zip(*pairs, strict=True)]
        settings = " ".join(f"`{name}={value}`" for name, value in trial.settings.items()) or "the defaults"
        print(f"| `{trial.listing}` | {settings} | `{trial.metric}` | {' | '.join(columns)} |", flush=True)


if __name__ == "__main__":
    main()
