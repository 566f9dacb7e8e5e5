"""Trains the same listings on the same data today and on the 2018 stack, and prints the table of docs/results.md."""

import dataclasses
from pathlib import Path

import click

from benchmarks.side_by_side import Trial, workers_for
from tlbook.book import catalog


def as_online(listing: str, settings: dict[str, int], metric: str) -> Trial:
    return Trial(listing, catalog.find(listing).presets["online"] | settings, metric=metric)


TRIALS = [  # each with its number of seeds
    (Trial("ch02/mlp_dropout1", {"n_epoch": 10}, metric="test_accuracy"), 1),
    (Trial("ch03/mlp", {"n_epoch": 10}, metric="test_accuracy"), 1),
    (Trial("ch03/sparse_autoencoder", {"n_epoch": 5}, metric="test_error"), 1),
    (as_online("ch03/denoising_autoencoder", {"n_epoch": 5}, metric="test_error"), 1),
    (as_online("ch03/stacked_autoencoder", {"n_pretrain_epoch": 2, "n_epoch": 5}, metric="test_accuracy"), 1),
    (as_online("ch04/mnist_cnn", {"n_epoch": 2}, metric="test_accuracy"), 1),
    (Trial("ch06/generate_text", {"n_epoch": 3}, metric="valid_perplexity"), 1),
    (Trial("ch07/frozenlake_q_table", {}, metric="greedy_success"), 5),
    (Trial("ch07/frozenlake_q_network", {"n_episodes": 2000}, metric="greedy_success"), 3),
    (Trial("ch07/cartpole", {}, metric="mean_length"), 3),
    (Trial("ch09/keras_layers", {"n_epoch": 3}, metric="test_accuracy"), 1),
    (Trial("ch09/custom_layer", {"n_epoch": 10}, metric="test_accuracy"), 1),
]


def both_stacks(trial: Trial) -> list[float]:
    with workers_for(trial, "today", "stack_2018") as workers:
        return [worker.answer() for worker in workers.values()]


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--fashion", type=Path, default="/usr/share/datasets/fashion-mnist", help="Fashion-MNIST's four files.")
@click.option("--speeches", type=Path, required=True, help="The authors' trump_text.txt.")
def main(ids: tuple[str, ...], fashion: Path, speeches: Path) -> None:
    for trial, n_seeds in TRIALS:
        if ids and trial.listing not in ids:
            continue
        settings = " ".join(f"`{name}={value}`" for name, value in trial.settings.items()) or "the defaults"
        trial.mnist = str(fashion.absolute())
        if "speeches" in catalog.find(trial.listing).data:
            trial.settings["corpus"] = str(speeches.absolute())
        pairs = [both_stacks(dataclasses.replace(trial, seed=seed)) for seed in range(n_seeds)]
        columns = [", ".join(f"{value:.3g}" for value in values) for values in zip(*pairs, strict=True)]
        print(f"| `{trial.listing}` | {settings} | `{trial.metric}` | {' | '.join(columns)} |", flush=True)


if __name__ == "__main__":
    main()
