"""Pictures that 2018 code shows in a window are saved in the output folder; a notebook shows them inline too."""

import itertools
import re
import sys
from pathlib import Path
from typing import Any

from tlbook import current
from tlbook.messages import say
from tlbook.patching import patch, wrap
from tlbook.paths import atomic_path


def save_open_figures(folder: Path, close: bool = True) -> None:
    """Each goes to a PNG named after its label, as in `plt.figure("loss")`, or else numbered."""
    if "matplotlib.pyplot" not in sys.modules:
        return
    plt = sys.modules["matplotlib.pyplot"]
    for figure in map(plt.figure, plt.get_fignums()):
        if figure.get_children() != [figure.patch]:  # more than its background
            label = re.sub(r"[^\w.-]+", "_", figure.get_label())
            unused = (path for number in itertools.count(1) if not (path := folder / f"figure_{number}.png").exists())
            file = folder / f"{label}.png" if label else next(unused)
            with atomic_path(file) as partial:
                figure.savefig(partial, bbox_inches="tight")
            say("run.figure_saved", path=file.absolute())
    if close:
        plt.close("all")


def save_and_show(show: Any, *args: Any, **kwargs: Any) -> None:
    if current.run.observed.cells:  # only a listing's notebook has an output folder
        save_open_figures(current.run.folder, close=False)
    show(*args, **kwargs)


@patch(after="matplotlib.pyplot")
def saved_figures(plt: Any) -> None:
    """A picture that a listing's notebook shows is saved in the run's folder too."""
    if current.notebook_shell():
        wrap(plt, "show", save_and_show)
