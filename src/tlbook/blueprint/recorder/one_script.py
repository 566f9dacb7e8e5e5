"""Runs one job's script under the recorder, writes its blueprint, and ends the process."""

import ast
import json
import os
import pkgutil
import sys
import tempfile
import threading
import traceback
from pathlib import Path
from typing import NoReturn

import psutil

from tlbook import current, patching
from tlbook.blueprint.job import Job
from tlbook.blueprint.model import Problem
from tlbook.blueprint.recorder import (
    call_sites,
    calls,
    fed_values,
    feeding,
    guards,
    known_data,
    phases,
    playing,
    q_table,
    shortening,
)
from tlbook.book import catalog, parameters, source
from tlbook.bridge.readers_code import readers_frames
from tlbook.diagnosis import explain, typos
from tlbook.messages import text
from tlbook.runner import preparation, script, workplace

# An error that is raised in one of these modules is the recorder's, and not the script's.
OWN_STEPS = ("by_hand", "call_sites", "graph_nodes", "outline", "phases", "probes", "q_table", "rates", "variables")


class ScriptRecorder:
    def __init__(self, job: Job, output: Path) -> None:
        self.job, self.output, self.finishing = job, output, threading.Lock()
        self.code, self.typos = typos.repaired(source.read(job.script))

    def tree(self) -> ast.Module:
        """What a listing adds to the book is not compared."""
        added = {line for cell in self.code.cells if "addition" in cell.tags for line in cell.lines}
        statements = ast.parse(self.code.code, str(self.code.path)).body
        tree = ast.Module([one for one in statements if one.lineno not in added], [])
        parameters.inject(tree, self.code, self.job.overrides)
        if self.job.entry:
            self.call_only_the_entry(tree)
        return tree

    def call_only_the_entry(self, tree: ast.Module) -> None:
        """In a file of several examples: keeps what the `__main__` block sets up."""
        functions = {one.name for one in tree.body if isinstance(one, ast.FunctionDef)}
        for block in (one for one in tree.body if isinstance(one, ast.If)):
            block.body = [one for one in block.body if ast.unparse(one).partition("(")[0] not in functions]
            block.body = block.body or [ast.copy_location(ast.Pass(), block)]
        call = ast.parse(f"{self.job.entry}(**{self.job.arguments!r})")
        tree.body += ast.increment_lineno(call, self.code.code.count("\n") + 1).body

    def run(self) -> None:
        run = current.start(current.Run(current.run.settings, self.code, folder=Path.cwd()))
        preparation.prepare(run.settings)
        patching.apply(calls, feeding, known_data, playing, shortening, phases)
        tree = self.tree()
        place = workplace.choose(self.code, catalog.resolve(str(self.code.path))[1], run.folder, is_plain=False)
        with workplace.working_in(place):
            if self.job.before:
                pkgutil.resolve_name(self.job.before)()
            (fed_values.same_input if self.job.with_feeds else q_table.probed_table).apply()
            guards.no_waiting_or_writing.apply()
            timer = threading.Timer(self.job.seconds, self.out_of_time)
            timer.daemon = True  # or a fault of the recorder's own would leave the process waiting for it
            timer.start()
            script.execute(run, tree, self.job.argv, workplace.seen_from(place, self.code.path))

    def problem(self, kind: str, message: str, place: tuple[str, int] | None, error: str = "") -> Problem:
        filename, line = place or (str(self.code.path), 0)
        return Problem(kind, message, line, call_sites.file_label(filename), error)

    def out_of_time(self) -> None:
        frames = readers_frames(sys._current_frames()[threading.main_thread().ident or 0])
        place = next(((frame.f_code.co_filename, frame.f_lineno) for frame in frames), None)
        self.finish(self.problem("timeout", text("diff.timeout", seconds=self.job.seconds), place))

    def crashed(self, error: BaseException) -> NoReturn:
        message, place = explain.explanation(error)
        innermost = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
        if innermost.stem in OWN_STEPS and innermost.parent == Path(__file__).parent:
            message = text("diff.cannot_follow", cause=message)
        self.finish(self.problem("crash", message, place, type(error).__name__), error=error)

    def finish(self, *problems: Problem, error: BaseException | None = None) -> NoReturn:
        """Leaves at once, whatever threads and processes the script has started."""
        self.finishing.acquire()
        blueprint = phases.recording.finish(is_cut_short=bool(problems), error=error)
        q_table.add_to(blueprint)
        blueprint.problems = [Problem("typo", typo.message, typo.line) for typo in self.typos] + list(problems)
        blueprint.fed = fed_values.found() if self.job.with_feeds else []
        self.output.write_text(json.dumps(blueprint.to_json()), encoding="utf-8")
        for child in psutil.Process().children(recursive=True):
            child.kill()
        os._exit(0)


def record(job_file: Path) -> NoReturn:
    scratch = job_file.parent
    os.chdir(scratch / "work")
    os.environ["TMPDIR"] = os.environ["TEMP"] = tempfile.tempdir = str(scratch)
    sys.setrecursionlimit(20_000)  # an unrolled network is a long chain
    recorder = ScriptRecorder(Job.read(job_file), scratch / "blueprint.json")
    try:
        recorder.run()
    except guards.WantsInput as error:
        recorder.finish(recorder.problem("input", text("diff.wants_input"), explain.place_of(error)))
    except BaseException as error:
        recorder.crashed(error)
    recorder.finish()
