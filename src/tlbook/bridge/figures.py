"""Pictures that 2018 code shows in a window are saved in the output folder; a notebook shows them inline too."""

import functools
import itertools
import os
import re
import sys

from tlbook import current
from tlbook.bridge import axes
from tlbook.messages import say
from tlbook.paths import atomic_path


def save_open_figures(close: bool = True) -> None:
    """Each goes to a PNG named after its label, as in `plt.figure("loss")`, or else numbered."""
    if "matplotlib.pyplot" not in sys.modules:
        return
    plt, folder = sys.modules["matplotlib.pyplot"], current.run.folder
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


@functools.cache
def install() -> None:
    axes.install()
    if current.run.script:
        os.environ["MPLBACKEND"] = "module://tlbook.bridge.figure_backend"
        return
    from tlbook import fonts

    fonts.install()
    if current.notebook_shell():
        import matplotlib.pyplot as plt

        show = plt.show

        def save_and_show(*args: object, **kwargs: object) -> None:
            if current.run.target:  # a listing's notebook, which has an output folder
                save_open_figures(close=False)
            show(*args, **kwargs)

        plt.show = save_and_show
