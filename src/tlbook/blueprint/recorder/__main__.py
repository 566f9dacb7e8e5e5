import ast
import json
import os
import pkgutil
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, NoReturn

import psutil

from tlbook import current, patching
from tlbook.blueprint.model import Problem
from tlbook.book import catalog, parameters, source
from tlbook.bridge.readers_code import readers_frames
from tlbook.diagnosis import explain, typos
from tlbook.messages import text
from tlbook.runner import preparation, script, workplace

job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
code, found_typos = typos.repaired(source.read(Path(job["script"])))
settings = current.Settings(data="sample", device="cpu", speed_ups=False, is_recording=True)
this_run = current.start(current.Run(settings, code, folder=Path.cwd()))
preparation.prepare(settings)

from tlbook.blueprint.recorder import (  # noqa: E402
    call_sites,
    calls,
    fed_values,
    feeding,
    guards,
    phases,
    playing,
    shortening,
)

# An error that is raised in one of these modules is the recorder's, and not the script's.
OWN_STEPS = ("graph_nodes", "outline", "phases", "probes", "rates", "call_sites", "variables")
finishing = threading.Lock()


def without_additions(tree: ast.Module) -> ast.Module:
    """What a listing adds to the book is not compared."""
    added = [cell.lines for cell in code.cells if "addition" in cell.tags]
    return ast.Module([one for one in tree.body if not any(one.lineno in lines for lines in added)], [])


def call_only(tree: ast.Module, entry: str, arguments: dict[str, Any]) -> None:
    """In a file of several examples: keeps what the `__main__` block sets up, but calls only `entry`."""
    functions = {one.name for one in tree.body if isinstance(one, ast.FunctionDef)}
    for block in (one for one in tree.body if isinstance(one, ast.If)):
        block.body = [one for one in block.body if ast.unparse(one).partition("(")[0] not in functions]
        block.body = block.body or [ast.copy_location(ast.Pass(), block)]
    tree.body += ast.increment_lineno(ast.parse(f"{entry}(**{arguments!r})"), code.code.count("\n") + 1).body


def problem(kind: str, message: str, place: tuple[str, int] | None, error: str = "") -> Problem:
    filename, line = place or (str(code.path), 0)
    return Problem(kind, message, line, call_sites.file_label(filename), error)


def finish(*problems: Problem) -> NoReturn:
    """Leaves at once, whatever threads and processes the script has started."""
    finishing.acquire()
    blueprint = phases.recording.finish(is_cut_short=bool(problems))
    blueprint.problems = [Problem("typo", typo.message, typo.line) for typo in found_typos] + list(problems)
    blueprint.fed = fed_values.found() if job["with_feeds"] else []
    Path(job["output"]).write_text(json.dumps(blueprint.to_json()), encoding="utf-8")
    for child in psutil.Process().children(recursive=True):
        child.kill()
    os._exit(0)


def out_of_time() -> None:
    frames = readers_frames(sys._current_frames()[threading.main_thread().ident or 0])
    place = next(((frame.f_code.co_filename, frame.f_lineno) for frame in frames), None)
    finish(problem("timeout", text("diff.timeout", seconds=job["seconds"]), place))


def run() -> None:
    tree = without_additions(ast.parse(code.code, str(code.path)))
    parameters.inject(tree, code, job["overrides"])
    if job["entry"]:
        call_only(tree, job["entry"], job["arguments"])
    out = this_run.folder
    place = workplace.choose(code, catalog.resolve(str(code.path))[1], out, is_plain=False)
    with workplace.working_in(place):
        if job["before"]:
            pkgutil.resolve_name(job["before"])()
        if job["with_feeds"]:
            fed_values.same_input.apply()
        guards.no_waiting_or_writing.apply()
        script.execute(this_run, tree, job["argv"], workplace.seen_from(place, code.path))


sys.setrecursionlimit(20_000)  # an unrolled network is a long chain
patching.apply(calls, feeding, playing, shortening, phases)
timer = threading.Timer(job["seconds"], out_of_time)
timer.daemon = True  # or a fault of the recorder's own would leave the process waiting for it
timer.start()
try:
    run()
except guards.WantsInput as error:
    finish(problem("input", text("diff.wants_input"), explain.place_of(error)))
except BaseException as error:
    message, place = explain.explanation(error)
    innermost = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
    if innermost.stem in OWN_STEPS and innermost.parent == Path(__file__).parent:
        message = text("diff.cannot_follow", cause=message)
    finish(problem("crash", message, place, type(error).__name__))
finish()
