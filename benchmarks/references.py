"""Makes the reference runs, and keeps them in each chapter's references.json. Then run `python -m tlbook.generate`."""

import dataclasses
import json
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import click

from tlbook.book import catalog, references
from tlbook.book.references import Reference
from tlbook.paths import atomic_write

ACCURACY = {"metric": "test_accuracy", "curve": "val_accuracy"}
ERROR = {"metric": "test_error", "curve": "val_loss"}
CIFAR = {"metric": "test_accuracy", "curve": "test_accuracy"}
SPAM = {"metric": "test_accuracy", "curve": "loss", "stated": "> 0.97"}
MLP = "0.9107 (1), 0.9717 (10), 0.9837 (40)"
WANTED: dict[str, dict[str, str]] = {  # by what follows `tlbook run`
    "ch02/mnist_simple": ACCURACY,
    "ch02/mlp_dropout1": ACCURACY,
    "ch02/mlp_dropout2": ACCURACY,
    "ch03/mlp": ACCURACY | {"stated": MLP},
    "ch03/mlp --set regulariser=dropconnect": ACCURACY,
    "ch03/sparse_autoencoder": ERROR,
    "ch03/denoising_autoencoder": ERROR,
    "ch03/interpolation": ERROR | {"metric": "end_error"},
    "ch03/stacked_autoencoder": ACCURACY,
    "ch04/mnist_cnn": ACCURACY,
    "ch04/cifar10_tfrecord --minutes 60": CIFAR | {"stated": "0.86"},
    "ch06/ptb": {"metric": "test_perplexity", "curve": "valid_perplexity", "stated": "115.91; 178.6 (1), 122.9 (13)"},
    "ch09/keras_layers": ACCURACY,
    "ch09/custom_layer": ACCURACY,
    "ch09/parameter_server": ACCURACY | {"curve": "loss"},
    "ch14/classifier": SPAM,
    "ch14/classifier --set network=cnn": SPAM,
    "ch14/classifier --set network=mlp": SPAM,
    "ch14/classifier --preset tuned": SPAM,
}
TURN = re.compile(r"(?:Epoch|Step) (\d+)")
FIGURE = re.compile(r"(?:^(?:Epoch|Step) \d.*:.*|val (?:acc|loss):) ([\d.]+)$")  # the last on a line of progress


def curve_in(log: str) -> dict[str, float]:
    """TensorLayer's trainers print the epoch on one line and its figures on the next."""
    curve, turn = {}, ""
    for line in log.splitlines():
        turn = found[1] if (found := TURN.search(line)) else turn
        if figure := FIGURE.search(line):
            curve[turn] = float(figure[1])
    return curve


def with_other_cifar10(listing: catalog.Listing, arrays: Path, folder: Path) -> Path:
    """A copy of the listing that loads these arrays, since `tlbook data` takes the original archive alone."""
    loading = f"[np.int32(a) if a.ndim == 1 else np.float32(a) for a in np.load({str(arrays)!r}).values()]"
    copy = shutil.copytree(listing.path.parent, folder / "listing") / listing.path.name
    code = re.sub(r"tl.files.load_cifar10_dataset\(.*", lambda _: loading, copy.read_text(encoding="utf-8"))
    copy.write_text(code, encoding="utf-8")
    return copy


def tlbook_run(arguments: list[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "tlbook", "run", *arguments, f"--out={folder}"]
    with (folder / "log.txt").open("wb") as log:
        subprocess.run(command, stdout=log, env=os.environ | {"TLBOOK_LANG": "en"}, check=True)


def run(name: str, seed: int, device: str, folder: Path, cifar10: Path | None) -> dict[str, Any]:
    """A listing that needs another's model gets one from a run with the same preset."""
    folder = folder / re.sub(r"\W+", "-", f"{name} {device} {seed}")
    target, *options = name.split()
    listing, common = catalog.find(target), [f"--seed={seed}", f"--device={device}"]
    if cifar10 and "cifar10" in listing.data:
        target = str(with_other_cifar10(listing, cifar10.absolute(), folder))
    if listing.needs:
        tlbook_run([listing.needs["listing"], *options * ("--preset" in options), *common], folder / "needed")
        options.append(f"--set={listing.needs['parameter']}={folder / 'needed'}")
    started = time.perf_counter()
    tlbook_run([target, *options, *common], folder)
    result = json.loads((folder / "result.json").read_bytes())
    del result["placement"]
    result["parameters"].pop(listing.needs.get("parameter"), None)  # a path on this computer
    if target != listing.id:
        result |= {"data": "own", "datasets": {"cifar10": "own"}}
    curve = curve_in((folder / "log.txt").read_text(encoding="utf-8"))
    return result | {"curve": curve, "wall_seconds": round(time.perf_counter() - started)}


def keep(name: str, result: dict[str, Any]) -> None:
    """In place of an earlier run with its seed and device."""
    chapter = catalog.find(result["target"]).path.parent
    kept = {one.name: one for one in references.of_chapter(chapter)}
    runs = {(one["device"], one["seed"]): one for one in [*(kept[name].runs if name in kept else []), result]}
    kept[name] = Reference(name, **{"stated": ""} | WANTED[name], runs=[runs[key] for key in sorted(runs)])
    entries = [dataclasses.asdict(kept[one]) for one in WANTED if one in kept]
    with atomic_write(chapter / references.FILE) as file:
        file.write(json.dumps({"format": references.FORMAT, "references": entries}).encode() + b"\n")


@click.command()
@click.argument("prefixes", nargs=-1)
@click.option("--computer", required=True, help="What it runs on, such as '2 cores of an AMD EPYC'.")
@click.option("--device", type=click.Choice(["cpu", "gpu"]), default="cpu")
@click.option("--seed", "seeds", type=int, multiple=True, default=[0])
@click.option("--at-once", default=1, help="Runs side by side. Their times then say nothing about one alone.")
@click.option("--cifar10", type=Path, help="Another copy: an .npz of training pictures and labels, then the test's.")
def main(
    prefixes: tuple[str, ...], computer: str, device: str, seeds: tuple[int, ...], at_once: int, cifar10: Path | None
) -> None:
    names = [name for name in WANTED if name.startswith(prefixes or "")]
    names = [name for name in names if device == "cpu" or not catalog.find(name.split()[0]).cpu_only]
    folder = Path("runs", f"references-{time.time_ns()}").absolute()
    with ThreadPoolExecutor(at_once) as pool:
        running = {pool.submit(run, name, seed, device, folder, cifar10): name for seed in seeds for name in names}
        for finished in as_completed(running):
            print(running[finished], finished.exception() or finished.result()["metrics"], flush=True)
            if not finished.exception():
                keep(running[finished], finished.result() | {"computer": computer, "is_timed_alone": at_once == 1})


if __name__ == "__main__":
    main()
