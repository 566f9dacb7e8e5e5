"""What a run says at its start and its end, and its result.json."""

import json
import math
import platform
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tlbook import bridge, current
from tlbook.catalog import Listing
from tlbook.display import duration
from tlbook.messages import say
from tlbook.paths import atomic_write

FORMAT = 1
LONG_RUN_SECONDS = 120


def announce(listing: Listing | None, is_book_run: bool) -> None:
    run = current.run
    say("run.started", target=run.target, device=bridge.device().upper(), seed=run.settings.seed, out=Path.cwd())
    if listing and run.settings.device == listing.auto_device == "cpu" and shutil.which("nvidia-smi"):
        say("run.prefers_cpu")
    if listing and is_book_run and listing.seconds["book"] > LONG_RUN_SECONDS:
        say("run.usual_time", duration=duration(listing.seconds["book"]))


def report(listing: Listing | None, namespace: dict[str, Any]) -> None:
    run = current.run
    measured = {name: namespace.get(name) for name in (listing.metrics if listing else [])}
    metrics = {name: float(value) for name, value in measured.items() if value is not None and math.isfinite(value)}
    devices = set(run.placement.values()) or {bridge.device() if run.has_session else "cpu"}
    device = "gpu" if "gpu" in devices else "cpu"
    data = next((kind for kind in ("own", "sample") if kind in run.datasets.values()), run.settings.data)
    packages = {name: version(name) for name in ("tlbook", "tensorlayer", "tensorflow", "numpy")}
    result = {
        "format": FORMAT,
        "target": run.target,
        "device": device,
        "data": data,
        "datasets": run.datasets,
        "seed": run.settings.seed,
        "parameters": {name: namespace[name] for name in run.parameters} if listing else run.parameters,
        "steps": run.steps,
        "seconds": round(run.seconds, 3),
        "metrics": metrics,
        "placement": run.placement,
        "versions": {"python": platform.python_version()} | packages,
    }
    with atomic_write("result.json") as file:
        file.write(json.dumps(result, indent=2, default=repr, skipkeys=True).encode() + b"\n")
    for name, value in metrics.items():
        print(f"  {name} = {value:.6g}" if value % 1 else f"  {name} = {value:,.0f}")
    say(
        "run.finished",
        steps=run.steps,
        duration=duration(run.seconds),
        device=device.upper(),
        data=data,
        out=Path.cwd(),
    )
