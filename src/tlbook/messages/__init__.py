"""Everything that tlbook says to a reader. The .toml files beside this one hold it in both languages."""

import builtins
import difflib
import functools
import locale
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path

LANGUAGES = ("en", "zh")
MOST_CHOICES = 20  # that are listed beside a guess
OPTIONS_IN_A_NOTEBOOK = {
    r'--set "([\w{}]+)=([^"]+)"': r"`\1 = \2`",
    r"--set ([\w{}]+)=(N\b|\.\.\.)": r"`\1 = \2`",
    r"--set ([\w{}]+)=([\w-]+)": r'`\1 = "\2"`',
    r"--(device|data) ([a-z]+)": r'`tlbook.setup(\1="\2")`',
    r"tlbook run --trace": "`tlbook.setup(trace=True)`",
    r"tlbook diff (FILE ID|文件 编号)": '`tlbook.diff("ch02/mnist_simple")`',
    r"--quick": "`quick = True`",
    r"--out": "`tlbook.begin(..., out=...)`",
    r"--timeout": "`tlbook.diff(timeout=...)`",
}


def language() -> str:
    chosen = [os.environ.get(name) for name in ("TLBOOK_LANG", "LC_ALL", "LC_MESSAGES", "LANG")]
    name = next(filter(None, chosen), None) or locale.getlocale()[0] or "en"
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"  # Windows says "Chinese (Simplified)"


def speak(name: str) -> None:
    if name not in LANGUAGES:
        raise TlbookError("run.unknown_choice", name="lang", value=name, hint=suggestion(str(name), LANGUAGES))
    os.environ["TLBOOK_LANG"] = name  # child processes speak it too


def translated(versions: Mapping[str, str]) -> str:
    return versions[language()]


@functools.cache
def catalogue(topic: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name(f"{topic}.toml").read_text(encoding="utf-8"))


def text(key: str, /, **values: object) -> str:
    """The message `topic.name` in the reader's language."""
    topic, name = key.split(".")
    template = translated(catalogue(topic)[name])
    return (for_a_notebook(template) if hasattr(builtins, "__IPYTHON__") else template).format(**values)


def for_a_notebook(template: str) -> str:
    for option, typed in OPTIONS_IN_A_NOTEBOOK.items():
        template = re.sub(option, typed, template)
    return template


def say(key: str, /, **values: object) -> None:
    print(f"[tlbook] {text(key, **values)}", flush=True)


@functools.cache
def say_once(key: str, /, **values: object) -> None:
    say(key, **values)


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The known name that is close to the typed one, and the list of them all unless that is long."""
    known = list(known)
    guess = [text("run.did_you_mean", name=name) for name in difflib.get_close_matches(typed.lower(), known, n=1)]
    is_listed = known and (not guess or len(known) <= MOST_CHOICES)
    return " ".join(guess + [text("run.choose_from", names=", ".join(known))] * bool(is_listed))


class TlbookError(Exception):
    """A problem that the reader can mend. It is shown as its message alone, with no trace."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(text(key, **values).strip())
        self.key, self.values = key, values

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a trace."""
        return [f"tlbook: {self}"]
