"""One download, with a time-out, a progress bar and a check."""

from collections.abc import Callable
from pathlib import Path

from tlbook.messages import say, text
from tlbook.paths import atomic_write

TIMEOUT_SECONDS = 15  # to connect, and between two pieces


class DownloadError(Exception):
    pass


def download(url: str, path: Path, fault: Callable[[Path], str | None] = lambda path: None) -> None:
    """Nothing appears at `path` unless the whole file arrived and `fault` has no complaint."""
    import requests  # slow to import, and most commands download nothing
    from tqdm import tqdm

    say("data.downloading", url=url)
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response, atomic_write(path) as file:
            response.raise_for_status()
            size = int(response.headers.get("Content-Length", 0)) or None
            with tqdm(desc=path.name, total=size, unit="B", unit_scale=True, mininterval=0.5) as bar:
                for piece in response.iter_content(1 << 16):
                    bar.update(file.write(piece))
            file.flush()
            if cause := fault(Path(file.name)):
                raise DownloadError(cause)
    except requests.Timeout:
        raise DownloadError(text("data.timed_out", seconds=TIMEOUT_SECONDS)) from None
    except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
        raise DownloadError(text("data.no_connection")) from None
    except OSError as error:  # an HTTP error status, or a full disk
        raise DownloadError(str(error)) from None
