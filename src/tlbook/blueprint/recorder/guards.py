"""Keeps a recorded script from waiting, drawing, or writing into the reader's folder by its full path.

The overlay keeps every relative path away from that folder. This is only a courtesy on top of it, and no sandbox.
"""

import io
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

import tensorlayer as tl

from tlbook import current
from tlbook.bridge import internals
from tlbook.bridge.tensorflow.namespace import v1
from tlbook.messages import TlbookError
from tlbook.patching import patch, replace, wrap

CHANGES_A_PATH = {"os.mkdir": 1, "os.remove": 1, "os.rmdir": 1, "os.truncate": 1, "os.rename": 2, "shutil.rmtree": 1}
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT


class WantsInput(BaseException):
    """Not an Exception, which a script that asks again and again would catch."""


class NoKeyboard(io.TextIOBase):
    def read(self, size: int | None = -1) -> NoReturn:
        raise WantsInput

    readline = read


def protect(folder: Path, scratch: Path) -> None:
    scratch, folder = scratch.resolve(), folder.resolve()

    def check(path: Any) -> None:
        if isinstance(path, str | bytes | os.PathLike):
            target = Path(os.fsdecode(path)).resolve()
            is_readers = target.is_relative_to(folder) and not target.is_relative_to(scratch)
            if is_readers and not any("matplotlib" in part for part in target.parts):  # its cache, in a home folder
                raise TlbookError("diff.writes_beside", path=target)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        count = bool(arguments[2] & WRITING) if event == "open" else CHANGES_A_PATH.get(event, 0)
        for path in arguments[:count]:
            check(path)

    def checking(position: int, keyword: str = "") -> Any:
        """TensorFlow writes from C++, which raises no audit event."""

        def write_checked(write: Any, *args: Any, **kwargs: Any) -> Any:
            check(args[position] if len(args) > position else kwargs.get(keyword))
            return write(*args, **kwargs)

        return write_checked

    sys.addaudithook(audit)
    for name in (name for name in internals.file_changers if name.exists):
        wrap(*name.place, checking(0))
    wrap(v1.train.Saver, "save", checking(2, "save_path"))
    wrap(v1.summary.FileWriter, "__init__", checking(1, "logdir"))
    wrap(v1.io.TFRecordWriter, "__init__", checking(1, "path"))


@patch()
def no_waiting_or_writing() -> None:
    assert current.run.script
    replace(sys, stdin=NoKeyboard())
    drawing = {*tl.visualize.__all__, "W", "tsne_embedding"} - {"read_image", "read_images"}
    replace(tl.visualize, **dict.fromkeys(drawing, lambda *args, **kwargs: None))
    protect(current.run.script.path.parent, scratch=current.run.folder.parent)
