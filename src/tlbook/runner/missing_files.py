"""Says where a file is that the script has looked for in vain."""

import glob
import os
import re
from pathlib import Path
from typing import Any

from tlbook import current
from tlbook.messages import TlbookError, text
from tlbook.patching import TENSORLAYER, arguments_of, patch, wrap
from tlbook.runner import folders
from tlbook.runner.overlay import reads
from tlbook.runner.overlay.files import kept_at

SAYS_MISSING = re.compile(r"(?i)no such file|not found|not exist|not a valid checkpoint|failed to find|unable to")


def whereabouts(name: str | Path) -> str:
    """A sentence, or nothing if the file is nowhere that tlbook knows of. A checkpoint's prefix will do as `name`."""
    run, path = current.run, Path(os.path.abspath(name))
    overlay = next(iter(reads.active), None)
    here = overlay.folder if overlay else Path.cwd()
    if not path.is_relative_to(overlay.top if overlay else here) or path == here:
        return ""
    relative = os.path.relpath(path, here)
    beside = Path(os.path.normpath((run.script.path.parent if run.script else run.launch_folder) / relative))
    if os.path.exists(beside) and beside.parent.resolve() != path.parent.resolve():
        return text("run.out_of_reach", path=beside)
    kept = kept_at(Path(), relative)
    found = folders.newest(run, pattern := f"*/{glob.escape(str(kept))}") or folders.newest(run, f"{pattern}.index")
    if found and not (os.path.exists(path) or os.path.exists(f"{path}.index")):
        return text("run.in_earlier_run", path=found, out=found.parents[len(kept.parts) - 1])
    return ""


def mention(name: str | Path) -> None:
    if sentence := whereabouts(name):
        print(f"[tlbook] {sentence}")


def hint(error: BaseException) -> str:
    """For an error that says that a file is missing. Each library words that in its own way."""
    if isinstance(error, TlbookError):
        is_missing = error.key in ("weights.missing", "data.no_corpus", "pictures.no_such_place")
        return whereabouts(str(error.values["path"])) if is_missing else ""
    if not SAYS_MISSING.search(message := str(error)):
        return ""
    quoted = re.findall(r"""['"]([^'"\n]{1,250})['"]""", message)
    words = [word.rstrip(".") for word in re.findall(r"[^\s'\";,]{1,250}", message) if re.search(r"\w[./\\]\w", word)]
    names = [getattr(error, "filename", None), *quoted, *words]
    return next(filter(None, (whereabouts(name) for name in names if isinstance(name, str | Path))), "")


def load_or_mention(load: Any, *args: Any, **kwargs: Any) -> Any:
    if (loaded := load(*args, **kwargs)) is False:
        mention(arguments_of(load, args, kwargs)["name"])
    return loaded


def find_or_mention(find: Any, checkpoint_dir: Any, latest_filename: str | None = None) -> Any:
    if not (found := find(checkpoint_dir, latest_filename)):
        mention(os.path.join(checkpoint_dir, latest_filename or "checkpoint"))
    return found


@patch(TENSORLAYER, after="tensorlayer")
def files_of_earlier_runs(tl: Any) -> None:
    """A loader that carries on without its file says which earlier run has it."""
    for name in ("load_and_assign_npz", "load_and_assign_npz_dict"):
        wrap(tl.files, name, load_or_mention)
    for name in ("latest_checkpoint", "get_checkpoint_state"):
        wrap(tl.files.tf.train, name, find_or_mention)
