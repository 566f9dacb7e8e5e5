"""Everything that tlbook says to a reader. The .toml files beside this one hold it in both languages."""

import difflib
import functools
import locale
import os
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path

LANGUAGES = ("en", "zh")


def language() -> str:
    chosen = [os.environ.get(name) for name in ("TLBOOK_LANG", "LC_ALL", "LC_MESSAGES", "LANG")]
    name = next(filter(None, chosen), None) or locale.getlocale()[0] or "en"
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"  # Windows says "Chinese (Simplified)"


def translated(versions: Mapping[str, str]) -> str:
    return versions[language()]


@functools.cache
def catalogue(topic: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name(f"{topic}.toml").read_text(encoding="utf-8"))


def text(key: str, /, **values: object) -> str:
    """The message `topic.name` in the reader's language."""
    topic, name = key.split(".")
    return translated(catalogue(topic)[name]).format(**values)


def say(key: str, /, **values: object) -> None:
    print(f"[tlbook] {text(key, **values)}", flush=True)


@functools.cache
def say_once(key: str, /, **values: object) -> None:
    say(key, **values)


def suggestion(typed: str, known: Iterable[str]) -> str:
    """ "Did you mean ...?" if a known name is close to the typed one, else the list of them."""
    known = list(known)
    close = difflib.get_close_matches(typed.lower(), known, n=1)
    if close:
        return text("run.did_you_mean", name=close[0])
    return text("run.choose_from", names=", ".join(known)) if known else ""


class TlbookError(Exception):
    """A problem that the reader can mend. It is shown as its message alone, with no trace."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(text(key, **values).strip())
        self.key, self.values = key, values

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a trace."""
        return [f"tlbook: {self}"]
