"""`tlbook run`: one script or notebook, from its settings to its result.json."""

import ast
import contextlib
import linecache
import sys
import types
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tlbook import current
from tlbook.book import parameters
from tlbook.book.catalog import Listing
from tlbook.book.source import Source
from tlbook.bridge import rewriting
from tlbook.diagnosis import explain
from tlbook.messages import TlbookError, say
from tlbook.runner import figures, first_checkpoints, folders, missing_files, preparation, results, workplace
from tlbook.runner.overlay.files import Overlay, settle


def run(
    source: Source,
    listing: Listing | None,
    settings: current.Settings,
    overrides: dict[str, Any],
    out: Path | None = None,
    arguments: Sequence[str] = (),
    is_quick: bool = False,
) -> None:
    name = listing.id if listing else source.path.stem
    folder = folders.create(Path.cwd(), out, name)
    target = listing.id if listing else str(source.path)
    run = current.start(current.Run(settings, source, target, folder=folder, listing=listing))
    is_trial = is_quick or settings.data == "sample" or settings.max_steps or settings.minutes
    try:
        with folders.holding(folder):
            settle(folder)
            place = workplace.choose(source, listing, folder, is_plain=not (out or is_trial))
            defaults, tree = parameters.defaults(source), ast.parse(source.code, str(source.path))
            values = {name: anchored(value, listing, place, defaults[name]) for name, value in overrides.items()}
            values |= first_checkpoints.stored_settings(folder, listing, overrides, is_quick) if listing else {}
            values |= folders.earlier_result(run, listing, defaults | values) if listing else {}
            parameters.inject(tree, source, values)
            known = {name: value for name, value in (defaults | values).items() if value is not parameters.COMPUTED}
            run = current.start(run, parameters=known)

            preparation.prepare(settings, listing is None or listing.uses_tensorflow)
            usual = current.Settings(seed=settings.seed, device=listing.auto_device if listing else "auto")
            results.begin(run, listing, is_book_run=settings == usual and not overrides)
            if isinstance(place, Overlay):
                say("run.works_on_copy")
            split_arguments = [argument.rpartition("=") for argument in arguments]
            arguments = [flag + sign + anchored(value, listing, place) for flag, sign, value in split_arguments]
            with workplace.working_in(place), errors_explained(run, listing):
                execute(run, tree, arguments, workplace.seen_from(place, source.path))
                figures.save_open_figures(folder)
            results.report(run, listing, run.observed.namespace)
    except KeyboardInterrupt:
        say("run.interrupted", out=folder)
        raise SystemExit(130) from None
    finally:
        if out is None and not any(folder.iterdir()):
            folder.rmdir()


def anchored(value: Any, listing: Listing | None, place: Path | Overlay, default: Any = "") -> Any:
    """A path that was typed in the terminal's folder, as the script needs it in the folder where it works."""
    launch = Path.cwd()
    full = parameters.anchored(value, launch, default)
    if full == value or str(value).startswith("~"):
        return full
    if isinstance(place, Overlay) and not listing:  # a listing only reads what it is given
        return value if launch == place.originals else str(workplace.seen_from(place, Path(full).resolve()))
    return full


@contextlib.contextmanager
def errors_explained(run: current.Run, listing: Listing | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if hint := missing_files.hint(error):
            print(f"tlbook: {hint}", file=sys.stderr)
        if run.settings.trace or (listing and isinstance(error, TlbookError)):
            raise
        print(f"tlbook: {explain.report(error)}", file=sys.stderr)
        raise SystemExit(2 if isinstance(error, TlbookError) else 1) from None


def execute(run: current.Run, tree: ast.Module, arguments: Sequence[str], seems_at: Path) -> None:
    """Runs the code as Python would run a script. `seems_at` is its `__file__`."""
    assert run.script
    filename, code = str(run.script.path), run.script.code
    linecache.cache[filename] = (len(code), None, [f"{line}\n" for line in code.split("\n")], filename)
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__, run.observed.namespace = str(seems_at), vars(main)
    sys.argv = [str(seems_at), *arguments]
    sys.path.insert(0, str(seems_at.parent))
    try:
        exec(compile(rewriting.rewritten(tree), filename, "exec", dont_inherit=True), vars(main))
    except SystemExit as leaving:  # also StopTraining
        if leaving.code:
            raise
