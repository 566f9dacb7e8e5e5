"""What a run says at its start and its end, and its result.json, which describes the weights beside it or is absent."""

import contextlib
import json
import math
import platform
import shutil
import sys
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tlbook import current
from tlbook.book import references
from tlbook.book.catalog import LENGTHS, Listing
from tlbook.bridge import startup
from tlbook.messages import say
from tlbook.messages.display import duration
from tlbook.paths import atomic_write

FORMAT = 1
RESULT, PREVIOUS, CHECKPOINT = "result.json", "result.previous.json", "checkpoint.npz"
LONG_RUN_SECONDS = 120


def read(folder: Path, name: str = RESULT) -> dict[str, Any]:
    """Empty if the folder has no result of tlbook's."""
    with contextlib.suppress(OSError, ValueError):
        result = json.loads((folder / name).read_bytes())
        if isinstance(result, dict) and {"format", "target", "metrics"} <= result.keys():
            return result
    return {}


def set_aside(folder: Path) -> None:
    """The weights are changing, so if this run is killed, the earlier result must not seem to be theirs."""
    if read(folder):
        (folder / RESULT).replace(folder / PREVIOUS)


def begin(run: current.Run, listing: Listing | None, is_book_run: bool) -> None:
    if not (run.folder / CHECKPOINT).exists():  # with one, the result holds until that is saved again
        set_aside(run.folder)
    say("run.started", target=run.target, device=startup.device().upper(), seed=run.settings.seed, out=run.folder)
    if listing and run.settings.device == listing.auto_device == "cpu" and shutil.which("nvidia-smi"):
        say("run.prefers_cpu")
    if listing and is_book_run and (seconds := references.book_seconds(listing)[0]) > LONG_RUN_SECONDS:
        say("run.usual_time", duration=duration(seconds))


def needed_result(run: current.Run, listing: Listing | None) -> dict[str, Any]:
    """That of the run whose model this listing uses, if it uses one."""
    if not (listing and listing.needs):
        return {}
    model = run.parameters[listing.needs["parameter"]]
    return read(Path(model).parent) or {"datasets": {model: "own"}}


def described(run: current.Run, listing: Listing | None, namespace: dict[str, Any]) -> dict[str, Any]:
    seen, needed = run.observed, needed_result(run, listing)
    datasets = seen.datasets or needed.get("datasets", {})
    measured = {name: namespace.get(name) for name in (listing.metrics if listing else [])}
    devices = set(seen.placement.values()) or {startup.device() if seen.has_session else "cpu"}
    kinds = [kind for name, kind in datasets.items() if name not in seen.not_trained_on]
    packages = {name: version(name) for name in ("tlbook", "tensorlayer", "tensorflow", "numpy")}
    return {
        "format": FORMAT,
        "target": run.target,
        "device": "gpu" if "gpu" in devices else "cpu",
        "data": next((kind for kind in ("own", "sample", "book") if kind in kinds), run.settings.data),
        "datasets": datasets,
        "seed": run.settings.seed,
        "parameters": {name: namespace[name] for name in run.parameters} if listing else run.parameters,
        "built_on": {key: needed[key] for key in ("parameters", "epochs") if key in needed},
        "steps": seen.steps,
        "seconds": round(seen.seconds, 3),
        "epochs": seen.epochs,
        "metrics": {name: float(one) for name, one in measured.items() if one is not None and math.isfinite(one)},
        "placement": seen.placement,
        "versions": {"python": platform.python_version()} | packages,
    }


def keep_earlier(result: dict[str, Any], earlier: dict[str, Any]) -> None:
    result["metrics"] |= earlier["metrics"]
    result["parameters"] |= {name: value for name, value in earlier["parameters"].items() if name in LENGTHS}
    result |= {key: earlier[key] for key in ("device", "seed", "placement")}


def has_optimizer() -> bool:
    return "tensorflow" in sys.modules and bool(sys.modules["tensorflow"].compat.v1.get_collection("train_op"))


def compare_with_reference(listing: Listing, result: dict[str, Any]) -> None:
    if reference := references.matching(listing, result):
        (least, most), value = reference.range, result["metrics"].get(reference.metric, math.nan)
        key = "run.within_reference" if least <= value <= most else "run.outside_reference"
        say(key, metric=reference.metric, value=value, least=least, most=most)


def report(run: current.Run, listing: Listing | None, namespace: dict[str, Any]) -> None:
    seen, result, path = run.observed, described(run, listing, namespace), run.folder / RESULT
    earlier = read(run.folder)
    if seen.has_resumed and not seen.steps and earlier:
        say("run.nothing_left")
        keep_earlier(result, earlier)
    elif not (seen.has_resumed or seen.steps) and has_optimizer():
        say("run.no_step")
    if path.exists() and not earlier:
        say("run.own_result_renamed", path=path, name=path.rename(path.with_stem(f"result-{time.time_ns()}")).name)
    with atomic_write(path) as file:
        file.write(json.dumps(result, indent=2, default=repr, skipkeys=True).encode() + b"\n")
    (run.folder / PREVIOUS).unlink(missing_ok=True)
    for name, value in result["metrics"].items():
        print(f"  {name} = {value:.6g}" if value % 1 else f"  {name} = {value:,.0f}")
    if listing and not seen.limit_reached:
        compare_with_reference(listing, result)
    summary = {"device": result["device"].upper(), "data": result["data"], "duration": duration(seen.seconds)}
    say("run.finished", steps=seen.steps, out=run.folder, **summary)
