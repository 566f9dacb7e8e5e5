"""Lets a notebook cell that builds a network run again, where TensorFlow says "Variable already exists".

The new variable takes the old one's place. Naming a variable twice within one run of a cell, or in two
cells that Jupyter tells apart, stays an error: it is a slip, or a forgotten `reuse=True`.
"""

import re
from typing import Any

import tensorflow as tf
from tensorflow.python.ops.variable_scope import _VariableStore

from tlbook import current
from tlbook.messages import say

v1 = tf.compat.v1
first_names: dict[str, str] = {}  # a graph never reuses a name, so a rebuilt `relu1/W` is `relu1/W_1` there
free_names: dict[str, list[str]] = {}  # of retired variables, for those that take their places
made_by: dict[int, list[tf.Variable]] = {}  # by a listing's cell
running: list[Any] = []  # a listing's cell, and the variables that are older than this run of it


def first_name(name: str) -> str:
    """The name that a variable (or its optimizer slot) has on a first run, and so in saved files."""
    name, colon, output = name.partition(":")
    if name not in first_names:
        owner, _, slot = name.rpartition("/")
        guess = f"{first_names[owner]}/{slot}" if owner in first_names else name
        heirless = free_names.get(unnumbered(guess))
        if guess == name and not heirless:
            return name + colon + output
        first_names[name] = heirless.pop(0) if heirless else guess
    return first_names[name] + colon + output


def unnumbered(name: str) -> str:
    return re.sub(r"_\d+$", "", name)


def begin_cell(number: int) -> None:
    """For a listing's cell: retires all that its last run made, so that even `AUTO_REUSE` builds afresh."""
    if made_by.get(number):
        first_names.update({one.op.name: first_name(one.op.name) for one in v1.global_variables()})
        before = v1.global_variables()
        for variable in made_by[number]:
            retire(variable)
        for variable in (one for one in before if not is_in_use(one)):
            free_names.setdefault(unnumbered(first_name(variable.op.name)), []).append(first_name(variable.op.name))
    running[:] = [number, {one.op for one in v1.global_variables()}]


def end_cell() -> None:
    if running:
        number, older = running
        # TensorFlow finds the global step by its name, so it cannot be made again.
        made_by[number] = [one for one in v1.global_variables() if one.op not in older and one.op.name != "global_step"]
        running.clear()


def forget() -> None:
    """For a new graph."""
    for record in (first_names, free_names, made_by):
        record.clear()


def is_in_use(variable: tf.Variable) -> bool:
    return any(
        variable is one for key in ("variables", "local_variables") for one in variable.graph.get_collection(key)
    )


class Cells:
    """Follows which cell is running, and which run of a cell made each variable."""

    def __init__(self) -> None:
        self.running: tuple[str | None, int] = (None, 0)  # the cell's id, where the front end sends one; the run
        self.made_in: dict[str, tuple[str | None, int]] = {}
        self.has_warned = False

    def before_cell(self, info: Any) -> None:
        self.running = (info.cell_id, self.running[1] + 1)
        self.has_warned = False
        current.run.last_step_ended = None  # time between cells is not training

    def is_rerun(self, name: str) -> bool:
        cell, run = self.made_in.get(name, self.running)
        return cell == self.running[0] and run != self.running[1]


def retire(variable: tf.Variable) -> None:
    """Takes a variable and its optimizer slots out of the lists that initializers, optimizers and savers read."""
    for key in variable.graph.get_all_collection_keys():
        members = variable.graph.get_collection_ref(key)
        members[:] = [
            member
            for member in members
            if not (isinstance(member, tf.Variable) and f"{member.op.name}/".startswith(f"{variable.op.name}/"))
        ]


def install() -> None:
    shell = current.notebook_shell()
    if shell is None:
        return
    cells = Cells()
    shell.events.register("pre_run_cell", cells.before_cell)
    get_variable, create_saver = _VariableStore._get_single_variable, v1.train.Saver.__init__

    def get_or_rebuild(store: Any, name: str, **options: Any) -> tf.Variable:
        is_retired = bool(running) and name in store._vars and not is_in_use(store._vars[name])
        is_rebuilt = name in store._vars and not options.get("reuse") and cells.is_rerun(name)
        is_rebuilt |= is_retired and options.get("reuse") is not True
        if is_rebuilt:
            retire(old := store._vars.pop(name))
            if not cells.has_warned:
                say("run.rebuilt", name=name)
                cells.has_warned = True
        if name not in store._vars:
            cells.made_in[name] = cells.running
        variable = get_variable(store, name, **options)
        if is_rebuilt:
            first_names[variable.op.name] = first_name(old.op.name)
        return variable

    get_shards = _VariableStore._get_partitioned_variable

    def get_or_rebuild_shards(store: Any, name: str, **options: Any) -> Any:
        if options.get("reuse") is not True and cells.is_rerun(f"{name}/part_0"):
            store._partitioned_vars.pop(name, None)
        return get_shards(store, name, **options)

    def create_saver_with_first_names(saver: Any, var_list: Any = None, *args: Any, **kwargs: Any) -> None:
        if first_names and not isinstance(var_list, dict):
            var_list = {first_name(variable.op.name): variable for variable in var_list or v1.global_variables()}
        create_saver(saver, var_list, *args, **kwargs)

    _VariableStore._get_single_variable = get_or_rebuild
    _VariableStore._get_partitioned_variable = get_or_rebuild_shards
    v1.train.Saver.__init__ = create_saver_with_first_names
