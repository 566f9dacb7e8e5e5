"""How Matplotlib 2.2 found and added axes. Without it, pictures of 2018 come out blank."""

import operator
from typing import Any

from tlbook.bridge.readers_code import is_called_by_reader
from tlbook.patching import patch, replace, wrap

MATPLOTLIB = "matplotlib>=3.9"


def create_on_figure(create: Any, axes: Any, *args: Any, auto_add_to_figure: bool = True, **kwargs: Any) -> None:
    create(axes, *args, **kwargs)
    if auto_add_to_figure and is_called_by_reader():
        axes.figure.add_axes(axes)


def current_axes(gca: Any, figure: Any, **options: Any) -> Any:
    projection = "polar" if options.get("polar") else options.get("projection")
    if not options or (figure.axes and projection in (None, gca(figure).name)):
        return gca(figure)
    axes = figure.add_subplot(**options)
    for covered in in_place_of(axes):
        covered.remove()
    return axes


def in_place_of(axes: Any) -> list[Any]:
    def place(one: Any) -> Any:
        return one.get_subplotspec() or one.get_position(original=True).bounds

    return [other for other in axes.figure.axes if other is not axes and place(other) == place(axes)]


def earlier_or(axes: Any) -> Any:
    """The axes that were made before with the same place and options, or else these."""
    for earlier in in_place_of(axes):
        if repr(getattr(earlier, "_projection_init", None)) == repr(axes._projection_init):
            axes.remove()
            return earlier.figure.sca(earlier)
    return axes


def add_once(add: Any, *args: Any, **kwargs: Any) -> Any:
    axes = add(*args, **kwargs)
    is_ready_made = any(argument is axes for argument in args)
    return earlier_or(axes) if is_called_by_reader() and not is_ready_made else axes


@patch(MATPLOTLIB, after="mpl_toolkits.mplot3d.axes3d")
def axes_in_3d(module: Any) -> None:
    """`Axes3D(figure)` puts itself on the figure, and has `w_xaxis` and so on."""
    wrap(module.Axes3D, "__init__", create_on_figure)
    replace(module.Axes3D, **{f"w_{name}": property(operator.attrgetter(name)) for name in ("xaxis", "yaxis", "zaxis")})


@patch(MATPLOTLIB, after="matplotlib.pyplot")
def same_axes_again(plt: Any) -> None:
    """`gca` takes a projection. Asking for the same axes again gives the first, and no blank one over it."""
    figures = plt.FigureBase
    wrap(figures, "gca", current_axes)
    for owner, name in [(figures, "add_subplot"), (figures, "add_axes"), (plt, "axes")]:
        wrap(owner, name, add_once)
    replace(plt, gca=lambda **options: plt.gcf().gca(**options))
