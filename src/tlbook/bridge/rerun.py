"""Lets a notebook cell that builds a network run again, where TensorFlow says "Variable already exists".

The new variable takes the old one's place. Naming a variable twice within one run of a cell, or in two
cells that Jupyter tells apart, stays an error: it is a slip, or a forgotten `reuse=True`.
"""

from typing import Any

import tensorflow as tf
from tensorflow.python.ops.variable_scope import _VariableStore

from tlbook import current
from tlbook.messages import say

v1 = tf.compat.v1
first_names: dict[str, str] = {}  # a graph never reuses a name, so a rebuilt `relu1/W` is `relu1/W_1` there


def first_name(name: str) -> str:
    """The name that a variable (or its optimizer slot) has on a first run, and so in saved files."""
    for rebuilt, first in first_names.items():
        if name == rebuilt or name.startswith((f"{rebuilt}/", f"{rebuilt}:")):
            return first + name.removeprefix(rebuilt)
    return name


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
        is_rebuilt = name in store._vars and not options.get("reuse") and cells.is_rerun(name)
        if is_rebuilt:
            retire(store._vars.pop(name))
            if not cells.has_warned:
                say("run.rebuilt", name=name)
                cells.has_warned = True
        if name not in store._vars:
            cells.made_in[name] = cells.running
        variable = get_variable(store, name, **options)
        if is_rebuilt:
            first_names[variable.op.name] = name
        return variable

    def create_saver_with_first_names(saver: Any, var_list: Any = None, *args: Any, **kwargs: Any) -> None:
        if first_names and not isinstance(var_list, dict):
            var_list = {first_name(variable.op.name): variable for variable in var_list or v1.global_variables()}
        create_saver(saver, var_list, *args, **kwargs)

    _VariableStore._get_single_variable = get_or_rebuild
    v1.train.Saver.__init__ = create_saver_with_first_names
