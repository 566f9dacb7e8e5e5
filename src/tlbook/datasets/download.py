"""One download, with a time-out, a progress bar and a check."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tlbook.messages import say, text
from tlbook.paths import atomic_write

TIMEOUT_SECONDS = 15  # to connect, and between two pieces


class DownloadError(Exception):
    pass


@contextlib.contextmanager
def opened(url: str) -> Iterator[Any]:
    """The server's answer, with its body still to be read."""
    import requests  # slow to import, and most commands download nothing

    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
            response.raise_for_status()
            yield response
    except requests.Timeout:
        raise DownloadError(text("data.timed_out", seconds=TIMEOUT_SECONDS)) from None
    except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
        raise DownloadError(text("data.no_connection")) from None
    except OSError as error:  # an HTTP error status, or a full disk
        raise DownloadError(str(error)) from None


def link_fault(url: str, size: int | None) -> str | None:
    """Why the address no longer seems to give its file, judged by the headers alone."""
    try:
        with opened(url) as response:
            headers = response.headers
    except DownloadError as error:
        return str(error)
    if "html" in headers.get("Content-Type", ""):
        return text("data.wrong_format")
    stated = None if "Content-Encoding" in headers else headers.get("Content-Length")
    return text("data.wrong_size", size=int(stated), expected=size) if size and stated and int(stated) != size else None


def download(url: str, path: Path, fault: Callable[[Path], str | None] = lambda path: None) -> None:
    """Nothing appears at `path` unless the whole file arrived and `fault` has no complaint."""
    from tqdm import tqdm

    say("data.downloading", url=url)
    with opened(url) as response, atomic_write(path) as file:
        size = int(response.headers.get("Content-Length", 0)) or None
        with tqdm(desc=path.name, total=size, unit="B", unit_scale=True, mininterval=0.5) as bar:
            for piece in response.iter_content(1 << 16):
                bar.update(file.write(piece))
        file.flush()
        if cause := fault(Path(file.name)):
            raise DownloadError(cause)
