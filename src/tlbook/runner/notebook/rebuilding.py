"""Lets a notebook cell that builds a network run again, where TensorFlow says "Variable already exists".

The new variable takes the old one's place. Naming a variable twice within one run of a cell, or in two
cells that Jupyter tells apart, stays an error: it is a slip, or a forgotten `reuse=True`.
"""

import itertools
import re
from typing import Any

import tensorflow as tf

from tlbook.bridge import internals
from tlbook.bridge.tensorflow.graphs import saved_name
from tlbook.messages import say
from tlbook.patching import TENSORFLOW, patch, wrap
from tlbook.runner.notebook import cells

v1 = tf.compat.v1


def is_from_earlier_run(variable: Any) -> bool:
    """Of the cell that is running now."""
    made_in = getattr(variable, "tlbook_made_in", cells.running)
    return made_in is not cells.running and made_in.key == cells.running.key


def retire(variable: Any) -> None:
    """Takes a variable and its optimizer slots out of the lists that initializers, optimizers and savers read."""
    variable.tlbook_is_retired = variable.graph.tlbook_is_rebuilt = True
    for members in map(variable.graph.get_collection_ref, variable.graph.get_all_collection_keys()):
        members[:] = [
            member
            for member in members
            if not (isinstance(member, tf.Variable) and f"{member.op.name}/".startswith(f"{variable.op.name}/"))
        ]


def retire_what_cell_made() -> None:
    """In a listing even `AUTO_REUSE` builds afresh. TensorFlow finds the global step by its name, so that stays."""
    for variable in v1.global_variables() if cells.running.is_listings else []:
        if is_from_earlier_run(variable) and variable.op.name != "global_step":
            retire(variable)


def is_to_rebuild(old: Any, reuse: Any) -> bool:
    retire_what_cell_made()
    return reuse is not True and (hasattr(old, "tlbook_is_retired") or (not reuse and is_from_earlier_run(old)))


def get_or_rebuild(get: Any, store: Any, name: str, **options: Any) -> Any:
    old = (variables := internals.stored_variables.of(store)).get(name)
    if is_rebuilt := is_to_rebuild(old, options.get("reuse")):
        retire(variables.pop(name))
        if not cells.running.has_rebuilt:
            say("run.rebuilt", name=name)
        cells.running.has_rebuilt = True
    variable = get(store, name, **options)
    if variable is not old:
        variable.tlbook_made_in = cells.running
    if is_rebuilt:
        variable.tlbook_name = saved_name(old)
    return variable


def get_or_rebuild_shards(get: Any, store: Any, name: str, **options: Any) -> Any:
    if is_to_rebuild(internals.stored_variables.of(store).get(f"{name}/part_0"), options.get("reuse")):
        internals.stored_shards.of(store).pop(name, None)
    return get(store, name, **options)


def apply_and_name_slots(apply: Any, *args: Any, **kwargs: Any) -> Any:
    """The optimizer's variables get the names that a first run gives them, so that checkpoints fit."""
    retire_what_cell_made()
    older = {variable.op.name: saved_name(variable) for variable in v1.global_variables()}
    update, taken = apply(*args, **kwargs), set(older.values())
    for variable in (one for one in v1.global_variables() if one.op.name not in older):
        variable.tlbook_made_in = cells.running
        if hasattr(variable.graph, "tlbook_is_rebuilt"):
            owner, slash, slot = re.sub(r"_\d+$", "", variable.op.name).rpartition("/")
            names = (older.get(owner, owner) + slash + slot + f"_{count}" * bool(count) for count in itertools.count())
            variable.tlbook_name = next(name for name in names if name not in taken)
            taken.add(variable.tlbook_name)
    return update


def create_saver(create: Any, saver: Any, var_list: Any = None, *args: Any, **kwargs: Any) -> None:
    if hasattr(v1.get_default_graph(), "tlbook_is_rebuilt") and not isinstance(var_list, dict):
        var_list = {saved_name(variable): variable for variable in var_list or v1.global_variables()}
    create(saver, var_list, *args, **kwargs)


@patch(
    TENSORFLOW,
    needs=[internals.get_variable, internals.get_shards, internals.stored_variables, internals.stored_shards],
)
def rebuilt_variables() -> None:
    """In a notebook, a cell that builds a network can run again."""
    wrap(*internals.get_variable.place, get_or_rebuild)
    wrap(*internals.get_shards.place, get_or_rebuild_shards)
    wrap(v1.train.Optimizer, "apply_gradients", apply_and_name_slots)
    wrap(v1.train.Saver, "__init__", create_saver)
