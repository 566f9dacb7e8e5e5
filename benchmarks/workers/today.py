"""`tlbook run` of listing.py, under the stopwatch."""

from pathlib import Path

from benchmarks import inputs
from benchmarks.workers.channel import to_benchmark
from benchmarks.workers.stopwatch import Stopwatch
from tlbook import current
from tlbook.book import source
from tlbook.cli import main
from tlbook.runner import preparation

channel = to_benchmark()
job = channel.receive()
preparation.prepare(
    current.start(current.Run(current.Settings(device="cpu"), source.read(Path("listing.py")))).settings
)

from benchmarks.workers.products import ProductsStopwatch  # noqa: E402
from tlbook.bridge.libraries.games import gym  # noqa: E402

inputs.take_for_mnist(job["mnist"])
if not job["metric"]:
    (ProductsStopwatch if job["is_profiled"] else Stopwatch)(channel).watch(job["unit"], gym)
options = [f"--set={name}={value}" for name, value in job["settings"].items()]
main(["run", "listing.py", "--data=sample", "--out=today", f"--seed={job['seed']}", *options], standalone_mode=False)
channel.send(("result", float(current.run.observed.namespace[job["metric"]])))
