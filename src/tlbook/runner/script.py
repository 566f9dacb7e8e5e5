"""`tlbook run`: one script or notebook, from its settings to its result.json."""

import ast
import contextlib
import linecache
import os
import sys
import types
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tlbook import bridge, current, explain, parameters
from tlbook.bridge import loops
from tlbook.catalog import Listing
from tlbook.messages import TlbookError, say
from tlbook.runner import folders, results
from tlbook.source import Source


def run(
    source: Source,
    listing: Listing | None,
    settings: current.Settings,
    overrides: dict[str, Any],
    out: Path | None = None,
    arguments: Sequence[str] = (),
) -> None:
    defaults = parameters.defaults(source)
    overrides = {name: parameters.anchored(value, Path.cwd(), defaults[name]) for name, value in overrides.items()}
    arguments = [anchored_argument(argument) for argument in arguments]
    current.start(settings, script=source, target=listing.id if listing else str(source.path))
    if listing:
        overrides |= folders.earlier_result(listing, defaults | overrides)
    current.run.parameters = {k: v for k, v in (defaults | overrides).items() if v is not parameters.COMPUTED}
    tree = ast.parse(source.code, str(source.path))
    parameters.inject(tree, source, overrides)

    bridge.install(listing is None or listing.uses_tensorflow)
    folder = folders.create(out, listing.id if listing else source.path.stem)
    try:
        with contextlib.chdir(folder), folders.borrowing(source):
            usual = current.Settings(seed=settings.seed, device=listing.auto_device if listing else "auto")
            results.announce(listing, is_book_run=settings == usual and not overrides)
            variables = execute(tree, source, arguments)
            os.chdir(folder)  # the script may have left it
            bridge.save_open_figures()
            results.report(listing, variables)
    except KeyboardInterrupt:
        say("run.interrupted", out=folder)
        raise SystemExit(130) from None
    except Exception as error:
        if settings.trace or (listing and isinstance(error, TlbookError)):
            raise
        print(f"tlbook: {explain.report(error)}", file=sys.stderr)
        raise SystemExit(2 if isinstance(error, TlbookError) else 1) from None
    finally:
        if out is None and not any(folder.iterdir()):
            folder.rmdir()


def anchored_argument(argument: str) -> str:
    flag, equals, value = argument.rpartition("=")
    return flag + equals + parameters.anchored(value, Path.cwd())


def execute(
    tree: ast.Module, source: Source, arguments: Sequence[str] = (), seems_at: Path | None = None
) -> dict[str, Any]:
    """Runs the code as Python would run a script, and returns its global variables. `seems_at` is its `__file__`."""
    filename = str(source.path)
    linecache.cache[filename] = (len(source.code), None, [f"{line}\n" for line in source.code.split("\n")], filename)
    main = types.ModuleType("__main__")
    main.__file__ = str(seems_at or filename)
    current.run.namespace = vars(main)
    sys.modules["__main__"] = main
    sys.argv = [filename, *arguments]
    sys.path.insert(0, str(source.path.parent))
    try:
        exec(compile(loops.watched(tree), filename, "exec", dont_inherit=True), vars(main))
    except SystemExit as leaving:  # also StopTraining
        if leaving.code:
            raise
    return vars(main)
