"""Restores how Matplotlib 2.2 found and added axes. Without it, pictures of 2018 come out blank."""

import functools
import sys
from typing import Any

from wrapt import register_post_import_hook

from tlbook.bridge.readers_code import is_readers


def is_called_by_reader() -> bool:
    return is_readers(sys._getframe(2).f_code.co_filename)


def restore_3d(module: Any) -> None:
    """`Axes3D(figure)` put itself on the figure, and named its axes `w_xaxis` and so on."""
    create = module.Axes3D.__init__

    @functools.wraps(create)
    def create_on_figure(axes: Any, *args: Any, auto_add_to_figure: bool = True, **kwargs: Any) -> None:
        create(axes, *args, **kwargs)
        if auto_add_to_figure and is_called_by_reader():
            axes.figure.add_axes(axes)

    module.Axes3D.__init__ = create_on_figure
    for name in ("xaxis", "yaxis", "zaxis"):
        setattr(module.Axes3D, f"w_{name}", property(lambda axes, name=name: getattr(axes, name)))  # type: ignore[misc]


def restore_figure(module: Any) -> None:
    """`gca` took a projection. Asking for the same axes again gave the first, where today a blank one covers it."""
    figures = module.FigureBase
    current_axes, add_subplot = figures.gca, figures.add_subplot

    def gca(figure: Any, **options: Any) -> Any:
        projection = "polar" if options.get("polar") else options.get("projection")
        if not options or (figure.axes and projection in (None, current_axes(figure).name)):
            return current_axes(figure)
        axes = add_subplot(figure, **options)
        for covered in in_place_of(axes):
            covered.remove()
        return axes

    figures.gca, figures.add_subplot, figures.add_axes = gca, reusing(add_subplot), reusing(figures.add_axes)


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


def reusing(add: Any) -> Any:
    @functools.wraps(add)
    def add_once(figure: Any, *args: Any, **kwargs: Any) -> Any:
        axes = add(figure, *args, **kwargs)
        is_ready_made = any(argument is axes for argument in args)
        return earlier_or(axes) if is_called_by_reader() and not is_ready_made else axes

    return add_once


def restore_pyplot(module: Any) -> None:
    add_axes = module.axes
    module.gca = lambda **options: module.gcf().gca(**options)
    module.axes = lambda arg=None, **options: earlier_or(add_axes(arg, **options))


def install() -> None:
    """Waits for the script's own import, so that a run that draws nothing does not load Matplotlib."""
    register_post_import_hook(restore_3d, "mpl_toolkits.mplot3d.axes3d")
    register_post_import_hook(restore_figure, "matplotlib.figure")
    register_post_import_hook(restore_pyplot, "matplotlib.pyplot")
