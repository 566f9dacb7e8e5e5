"""Each listing's training loop at the book's sizes: today, on the 2018 stack and, for three, in PyTorch."""

import dataclasses
import math
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.figures import with_spread
from benchmarks.side_by_side import Trial, workers_for

LAPS, LAP_SECONDS = 5, 0.6
SLOW_TURN_SECONDS, SLOW_LAPS = 5, 2
GAME_LAP_SECONDS = {"ch07/pong": 15}  # a lap should hold an update
NOT_BOUND_BY_A_NETWORK = ["ch01/linear_regression"]
GAMES = ("pong", "cartpole", "frozenlake_q_table", "frozenlake_q_network")
ENDLESS = {"n_epoch": 100_000}
NO_SCORES = {'report("Before this run\'s adversarial epochs")': "pass"}  # the 2018 worker cannot lend its functions


def trials(folder: Path) -> list[Trial]:
    text8 = {"corpus": str(inputs.write_text(folder / "text8.txt", 1_000_000, 60_000))}
    speeches = {"corpus": str(inputs.write_text(folder / "speeches.txt", 200_000, 6_000))}
    vectors = [sys.executable, "-m", "tlbook", "run", "ch14/word_vectors", "--data=sample", "--max-steps=1", "--out=."]
    subprocess.run(vectors, cwd=folder, check=True, capture_output=True)
    messages = {"word_vectors": str(folder / "messages.npz")} | ENDLESS
    photographs = inputs.write_photographs(folder / "photographs", side=500)
    srgan = {"pictures": str(photographs), "vgg_weights": "random", "steps_per_epoch": 1000}
    ten_thousand_words = {"tl.files.load_ptb_dataset()": "tl.files.load_ptb_dataset()[:3] + (10000,)"}
    long_epochs = {"max(1, len(training) // batch_size)": "1000"}
    full_batches = {"in batches(training)": "in batches(training * 20)"}
    return [
        Trial("ch01/linear_regression", {"n_steps": 10**7}),
        Trial("ch02/mnist_simple"),
        Trial("ch02/mlp_dropout1", pytorch="mlp"),
        Trial("ch02/mlp_dropout2"),
        Trial("ch03/mlp"),
        Trial("ch03/sparse_autoencoder", ENDLESS),
        Trial("ch03/denoising_autoencoder", ENDLESS),
        Trial("ch03/interpolation", ENDLESS),
        Trial("ch03/stacked_autoencoder"),
        Trial("ch04/mnist_cnn", pytorch="cnn"),
        Trial("ch04/cifar10"),
        Trial("ch04/cifar10_tfrecord"),
        Trial("ch05/word2vec", text8),
        Trial("ch06/generate_text", speeches),
        Trial("ch06/ptb", edits=ten_thousand_words, pytorch="lstm"),
        *(Trial(f"ch07/{name}", {"n_episodes": 10**7}, unit="move") for name in GAMES),
        Trial("ch08/dcgan"),
        Trial("ch09/keras_layers"),
        Trial("ch09/custom_layer", ENDLESS),
        Trial("ch11/u_net", edits=full_batches),
        Trial("ch12/gan_cls", edits=long_epochs),
        Trial("ch13/srgan", srgan, NO_SCORES, variant="pixels"),
        Trial("ch13/srgan", srgan | {"n_pixel_epoch": 0}, NO_SCORES, variant="adversarial"),
        Trial("ch14/word_vectors", ENDLESS),
        *(Trial("ch14/classifier", messages | {"network": name}, variant=name) for name in ("rnn", "cnn", "mlp")),
    ]


def laps(trial: Trial) -> dict[str, list[float]]:
    """Each worker's seconds a turn, lap by lap. They take turns, so a busy moment of the machine hits all alike."""
    with workers_for(trial, "stack_2018", "today", *["pytorch"] * bool(trial.pytorch)) as workers:
        first_turn = min(worker.answer() for worker in workers.values())
        n_laps = SLOW_LAPS if first_turn > SLOW_TURN_SECONDS or trial.listing in GAME_LAP_SECONDS else LAPS
        seconds = GAME_LAP_SECONDS.get(trial.listing, LAP_SECONDS)
        rounds = [[worker.lap(seconds) for worker in workers.values()] for _ in range(n_laps)]
    return dict(zip(workers, map(list, zip(*rounds, strict=True)), strict=True))


def share_in_products(trial: Trial) -> float:
    """Of today's step. They run at the CPU's own speed, so only the rest can be tuned."""
    with workers_for(dataclasses.replace(trial, is_profiled=True), "today") as workers:
        n_laps = 1 if workers["today"].answer() > SLOW_TURN_SECONDS else LAPS
        pairs = [(workers["today"].lap(LAP_SECONDS / 4), workers["today"].lap(LAP_SECONDS / 4)) for _ in range(n_laps)]
    return statistics.median(products / whole for products, whole in pairs)


def table(folder: Path, only: tuple[str, ...]) -> Iterator[str]:
    yield "| Listing | Today, ms | In products | 2018 stack, ms | Times as fast | PyTorch, ms | Times as fast |"
    yield "|---" * 7 + "|"
    columns: dict[str, list[float]] = {"shares": [], "stack_2018": [], "pytorch": []}
    for trial in trials(folder):
        if only and not trial.listing.startswith(only):
            continue
        times = laps(trial)
        is_counted = trial.unit == "step" and trial.listing not in NOT_BOUND_BY_A_NETWORK
        columns["shares"] += [share_in_products(trial)] if is_counted else []
        cells = [milliseconds(times["today"]), f"{columns['shares'][-1]:.0%}" if is_counted else ""]
        for peer in ("stack_2018", "pytorch"):
            by_lap = [theirs / ours for theirs, ours in zip(times.get(peer, []), times["today"], strict=False)]
            cells += [milliseconds(times[peer]), with_spread(by_lap)] if by_lap else ["", ""]
            columns[peer] += [statistics.median(by_lap)] if by_lap and is_counted else []
        name = f"`{trial.listing}` {'a move' if trial.unit == 'move' else trial.variant}".strip()
        yield f"| {name} | {' | '.join(cells)} |"
    share, old, torch = (statistics.geometric_mean(values or [math.nan]) for values in columns.values())
    yield f"| Geometric mean | | {share:.0%} | | {old:.1f} | | {torch:.1f} |"


def milliseconds(seconds: list[float]) -> str:
    return f"{float(f'{1000 * statistics.median(seconds):.3g}'):,g}"
