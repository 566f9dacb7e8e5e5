"""`tlbook run`: one script or notebook, from its settings to its result.json."""

import ast
import contextlib
import linecache
import sys
import types
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tlbook import bridge, current, explain, parameters
from tlbook.bridge import loops
from tlbook.catalog import Listing
from tlbook.messages import TlbookError, say
from tlbook.runner import folders, missing_files, overlay, results, workplace
from tlbook.source import Source

Place = Path | overlay.Overlay


def run(
    source: Source,
    listing: Listing | None,
    settings: current.Settings,
    overrides: dict[str, Any],
    out: Path | None = None,
    arguments: Sequence[str] = (),
    is_quick: bool = False,
) -> None:
    current.start(settings, script=source, target=listing.id if listing else str(source.path))
    folder = current.run.folder = folders.create(out, listing.id if listing else source.path.stem)
    try:
        with folders.holding(folder):
            overlay.settle(folder)
            place = workplace.choose(source, listing, folder, is_plain=not (out or is_quick or settings.is_trial))
            tree = with_parameters(source, listing, overrides, place)
            bridge.install(listing is None or listing.uses_tensorflow)
            usual = current.Settings(seed=settings.seed, device=listing.auto_device if listing else "auto")
            results.begin(listing, is_book_run=settings == usual and not overrides)
            if isinstance(place, overlay.Overlay):
                say("run.works_on_copy")
            arguments = [anchored_argument(argument, listing, place) for argument in arguments]
            with workplace.working_in(place), errors_explained(listing):
                variables = execute(tree, source, arguments, workplace.seen_from(place, source.path))
                bridge.save_open_figures()
            results.report(listing, variables)
    except KeyboardInterrupt:
        say("run.interrupted", out=folder)
        raise SystemExit(130) from None
    finally:
        if out is None and not any(folder.iterdir()):
            folder.rmdir()


def with_parameters(source: Source, listing: Listing | None, overrides: dict[str, Any], place: Place) -> ast.Module:
    defaults = parameters.defaults(source)
    values = {name: anchored(value, listing, place, defaults[name]) for name, value in overrides.items()}
    if listing:
        values |= folders.earlier_result(listing, defaults | values, current.run.settings)
    current.run.parameters = {k: v for k, v in (defaults | values).items() if v is not parameters.COMPUTED}
    tree = ast.parse(source.code, str(source.path))
    parameters.inject(tree, source, values)
    return tree


def anchored(value: Any, listing: Listing | None, place: Place, default: Any = "") -> Any:
    """A path that was typed in the terminal's folder, as the script needs it in the folder where it works."""
    launch = current.run.launch_folder
    full = parameters.anchored(value, launch, default)
    if full == value or str(value).startswith("~"):
        return full
    if isinstance(place, overlay.Overlay) and not listing:  # a listing only reads what it is given
        return value if launch == place.originals else str(workplace.seen_from(place, Path(full).resolve()))
    return full


def anchored_argument(argument: str, listing: Listing | None, place: Place) -> str:
    flag, equals, value = argument.rpartition("=")
    return flag + equals + anchored(value, listing, place)


@contextlib.contextmanager
def errors_explained(listing: Listing | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if hint := missing_files.hint(error):
            print(f"tlbook: {hint}", file=sys.stderr)
        if current.run.settings.trace or (listing and isinstance(error, TlbookError)):
            raise
        print(f"tlbook: {explain.report(error)}", file=sys.stderr)
        raise SystemExit(2 if isinstance(error, TlbookError) else 1) from None


def execute(tree: ast.Module, source: Source, arguments: Sequence[str], seems_at: Path) -> dict[str, Any]:
    """Runs the code as Python would run a script, and returns its global variables. `seems_at` is its `__file__`."""
    filename = str(source.path)
    linecache.cache[filename] = (len(source.code), None, [f"{line}\n" for line in source.code.split("\n")], filename)
    main = types.ModuleType("__main__")
    main.__file__ = str(seems_at)
    current.run.namespace = vars(main)
    sys.modules["__main__"] = main
    sys.argv = [str(seems_at), *arguments]
    sys.path.insert(0, str(seems_at.parent))
    try:
        exec(compile(loops.watched(tree), filename, "exec", dont_inherit=True), vars(main))
    except SystemExit as leaving:  # also StopTraining
        if leaving.code:
            raise
    return vars(main)
