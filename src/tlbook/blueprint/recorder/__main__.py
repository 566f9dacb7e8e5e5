"""A worker: loads TensorFlow once, then records each job whose file is named on standard input."""

import gc
import os
import sys
from pathlib import Path

from tlbook import current
from tlbook.book.source import Source
from tlbook.runner import preparation

settings = current.Settings(data="sample", device="cpu", speed_ups=False, is_recording=True)
current.start(current.Run(settings, Source(Path("not yet named"), "", ())))
preparation.prepare(settings)

from tlbook.blueprint.recorder import one_script  # noqa: E402  (it needs the bridge)

gc.freeze()  # or each job's first collection goes through all of TensorFlow
jobs, answers = open(os.dup(0), encoding="utf-8"), open(os.dup(1), "w")  # noqa: SIM115
for stream in (0, 1):  # the script gets neither
    os.dup2(os.open(os.devnull, os.O_RDWR), stream)

for line in jobs:
    # Only Linux forks safely. Elsewhere the worker ends with its first job.
    if sys.platform != "linux" or not (child := os.fork()):
        jobs.close()
        answers.close()
        one_script.record(Path(line.rstrip("\n")))
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), file=answers, flush=True)
