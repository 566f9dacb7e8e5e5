"""The authors' files at their pinned commits (data/upstream.toml), and reading them from a checkout."""

import functools
import hashlib
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

from tlbook.messages import TlbookError
from tlbook.paths import DATA


@dataclass(frozen=True)
class Pin:
    repository: str
    commit: str
    files: dict[str, str]  # path -> SHA-256


@functools.cache
def pins() -> dict[str, Pin]:
    entries = tomllib.loads((DATA / "upstream.toml").read_text(encoding="utf-8"))
    return {name: Pin(name, **entry) for name, entry in entries.items()}


def digest(content: bytes) -> str:
    """Git on Windows may have changed the line ends."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


@dataclass(frozen=True)
class Checkout:
    """A clone, bare or not, at any commit; or a plain folder with the pinned files."""

    folder: Path
    pin: Pin

    def git(self, *arguments: str) -> bytes | None:
        if not ((self.folder / ".git").exists() or self.is_bare):  # never the repository around a plain folder
            return None
        process = subprocess.run(["git", "-C", str(self.folder), *arguments], capture_output=True)
        return None if process.returncode else process.stdout

    @property
    def is_bare(self) -> bool:
        return (self.folder / "HEAD").is_file() and (self.folder / "objects").is_dir()

    def current(self, path: str) -> bytes | None:
        if self.is_bare:
            return self.git("show", f"HEAD:{path}")
        return (self.folder / path).read_bytes() if (self.folder / path).is_file() else None

    def current_paths(self) -> list[str]:
        if self.is_bare:
            return (self.git("ls-tree", "-r", "-z", "--name-only", "HEAD") or b"").decode().split("\0")
        return sorted(path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*.py"))

    def pinned(self, path: str) -> bytes | None:
        return self.git("show", f"{self.pin.commit}:{path}") or self.current(path)

    def export(self, destination: Path) -> None:
        """Writes the pinned files there, each checked against its digest. Nothing else is ever run."""
        for path, expected in self.pin.files.items():
            content = self.pinned(path)
            if content is None or digest(content) != expected:
                raise TlbookError("upstream.wrong_digest", path=path)
            (destination / path).parent.mkdir(parents=True, exist_ok=True)
            (destination / path).write_bytes(content)


def find_checkout(folder: Path, pin: Pin) -> Checkout:
    """`folder` itself, or one of the clones in it."""
    checkouts = [Checkout(one, pin) for one in [folder, *sorted(folder.glob("*/")), *sorted(folder.glob("*/*/"))]]
    checkouts = [checkout for checkout in checkouts if any(map(checkout.pinned, pin.files))]
    if checkouts:  # several repositories have a model.py
        return max(checkouts, key=lambda one: sum(digest(one.pinned(p) or b"") == d for p, d in pin.files.items()))
    raise TlbookError("upstream.not_in_checkout", folder=folder, repository=pin.repository, commit=pin.commit[:10])
