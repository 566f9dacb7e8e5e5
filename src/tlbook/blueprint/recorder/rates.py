"""An optimizer's settings that are tensors: above all a learning rate that is assigned, fed or computed."""

import dataclasses
from typing import Any

import tensorflow as tf

from tlbook.blueprint.model import CallSite, Node
from tlbook.blueprint.recorder import calls, shortening, variables
from tlbook.bridge import internals
from tlbook.bridge.tensorflow import graphs, sessions

assignment_sites: dict[tf.Operation, CallSite] = {}  # where each scalar variable was last assigned


def tensor_settings(update: calls.Update) -> dict[str, tf.Tensor]:
    return {name: value for name, value in update.optimizer.arguments.items() if tf.is_tensor(value)}


def present_values(session: Any, update: calls.Update, feed: dict[tf.Tensor, Any]) -> dict[str, Any]:
    tensors = tensor_settings(update)
    shortening.activity.has_schedule |= bool(tensors)
    values = sessions.plain_run(session, tensors, feed) if tensors else {}
    return {name: variables.summary(value) for name, value in values.items()}


def add_origins(node: Node, update: calls.Update, feed_site: CallSite) -> None:
    """Such a setting was typed where it is built, assigned or fed, so the optimizer gets those typed values too."""
    ops = sorted(graphs.ancestors(tensor.op for tensor in tensor_settings(update).values()), key=internals.op_number.of)
    places = [assignment_sites.get(op) or calls.site_of[op] for op in ops]
    places += [feed_site for op in ops if op.type == "Placeholder"]
    typed_values = dict.fromkeys(typed for site in [node.site, *places] for typed in site.typed_values)
    node.site = dataclasses.replace(node.site, typed_values=tuple(typed_values))
    # A decay by the step counter may not show in the few steps that are run.
    counters = [op for op in ops if op.type in graphs.VARIABLE_TYPES and op.get_attr("dtype").is_integer]
    node.facts["learning_rate_has_schedule"] = bool(counters)
    if constants := [variables.summary(op.get_attr("value").float_val) for op in ops if op.type == "Const"]:
        node.facts["rate_formula"] = sorted(number for number in constants if isinstance(number, float))


def extend_schedule(node: Node, settings: dict[str, Any]) -> None:
    """Notes the rate in each turn of the outermost loop, as a share of the first."""
    if shortening.active and settings.get("learning_rate") is not None and node.facts["learning_rate"]:
        schedule = node.facts.setdefault("rate_schedule", [])
        if len(schedule) == shortening.active[0].turn and not shortening.active[0].has_jumped:
            schedule.append(variables.rounded(settings["learning_rate"] / node.facts["learning_rate"]))
