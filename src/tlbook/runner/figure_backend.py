"""The matplotlib backend of `tlbook run`: no window and no waiting; `plt.show()` writes files."""

from typing import Any

from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg

from tlbook import current
from tlbook.runner.figures import save_open_figures


class FigureManager(FigureManagerBase):
    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        if block is not False:  # plt.pause() shows without blocking, and the script goes on drawing
            save_open_figures(current.run.folder)

    def show(self) -> None:
        """The figure is saved when the script ends."""


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager

    def draw_idle(self, *args: Any, **kwargs: Any) -> None:
        """There is no window to refresh."""

    def start_event_loop(self, timeout: float = 0) -> None:
        """plt.pause() would wait here for someone to look."""
