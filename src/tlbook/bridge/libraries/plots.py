"""Restores names and arguments of Matplotlib 2.2, for the reader's code only."""

from typing import Any

from tlbook.bridge import old_names
from tlbook.bridge.readers_code import is_called_by_reader
from tlbook.patching import patch, wrap

RENAMED = {"normed": "density", "b": "visible", "basex": "base", "basey": "base"}
SWITCHES = {"on": True, "off": False}


def with_new_names(function: Any, /, *args: Any, **options: Any) -> Any:
    if is_called_by_reader():
        options = {RENAMED.get(name, name): value for name, value in options.items()}
    return function(*args, **options)


def with_switches(function: Any, /, *args: Any, **options: Any) -> Any:
    """Today "off" counts as true."""
    if is_called_by_reader():
        options = {name: SWITCHES.get(str(value), value) for name, value in options.items()}
    return function(*args, **options)


def with_whole_numbers(function: Any, /, *args: Any, **options: Any) -> Any:
    """As in `subplot(n / 2, 2, 1)` and `subplot("211")`."""
    if is_called_by_reader():
        args = tuple(int(value) if isinstance(value, float | str) else value for value in args)
    return function(*args, **options)


def use_style(use: Any, style: Any) -> None:
    is_old = isinstance(style, str) and style.startswith("seaborn") and "v0_8" not in style and is_called_by_reader()
    use(style.replace("seaborn", "seaborn-v0_8") if is_old else style)


@patch("matplotlib>=3.9", after="matplotlib.pyplot")
def plots_of_2018(plt: Any) -> None:
    """For the reader's code: `plt.hold`, `cm.get_cmap`, `normed=`, `"off"`, fractional subplots, seaborn's styles."""
    old_names.restore(plt, hold=lambda on=True: None, spectral=plt.nipy_spectral)
    old_names.restore(plt.cm, get_cmap=plt.get_cmap, spectral=plt.get_cmap("nipy_spectral"))
    wrap(plt.style, "use", use_style)
    wrap(plt, "subplot", with_whole_numbers)
    wrap(plt.FigureBase, "add_subplot", with_whole_numbers)
    for owner in (plt, plt.Axes):
        wrap(owner, "tick_params", with_switches)
        for name in ("hist", "grid", "semilogx", "semilogy"):
            wrap(owner, name, with_new_names)
