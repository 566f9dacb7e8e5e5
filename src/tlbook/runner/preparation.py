"""Makes the process ready for a run: the bridge, the runner's own patches, and the seed."""

import os
import random
import sys
from typing import Any

import numpy as np

from tlbook import bridge, current, patching
from tlbook.bridge import rewriting
from tlbook.bridge.libraries import fonts
from tlbook.diagnosis import notebook_errors
from tlbook.messages import TlbookError
from tlbook.runner import figures, loops, missing_files
from tlbook.runner.notebook import cells


def prepare(settings: current.Settings, with_tensorflow: bool = True) -> None:
    """Safe to call again."""
    if with_tensorflow:
        bridge.install(settings.device, settings.speed_ups)
        from tlbook.diagnosis import arguments, restoring
        from tlbook.runner import quick_weights, resuming, session_hooks, steps
        from tlbook.runner.notebook import rebuilding

        patching.apply(session_hooks, steps, resuming, missing_files, *[rebuilding] * bool(current.notebook_shell()))
        patching.apply(arguments, restoring, quick_weights)
        seeded_graphs.apply()
        sys.modules["tensorflow"].compat.v1.set_random_seed(settings.seed)
    elif settings.device == "gpu":
        raise TlbookError("run.cpu_only")
    patching.apply(rewriting, loops, figures, fonts, *[notebook_errors] * bool(current.notebook_shell()))
    if current.run.script:
        os.environ["MPLBACKEND"] = "module://tlbook.runner.figure_backend"
    cells.follow()
    random.seed(settings.seed)
    np.random.seed(settings.seed)


@patching.patch(patching.TENSORFLOW)
def seeded_graphs() -> None:
    """The run's seed reaches every graph that the script creates."""

    def create_seeded(create: Any, graph: Any) -> None:
        create(graph)
        graph.seed = current.run.settings.seed

    patching.wrap(sys.modules["tensorflow"].Graph, "__init__", create_seeded)
