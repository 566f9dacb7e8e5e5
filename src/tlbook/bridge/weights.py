"""Restores `tl.files`' saving and loading, atomically and without pickle (`tlbook.storage` has the format)."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook import storage
from tlbook.bridge.rerun import first_name
from tlbook.messages import TlbookError
from tlbook.paths import atomic_write

v1 = tf.compat.v1
log = tl._logging.info


def with_suffix(name: Any, suffix: str) -> str:
    """NumPy adds the suffix to a name that lacks it."""
    return str(name) if str(name).endswith(suffix) else f"{name}{suffix}"


def values_of(variables: Sequence[Any] | None, sess: Any) -> list[np.ndarray]:
    session = sess or v1.get_default_session()
    if session is None:
        raise ValueError("Pass the session: save_npz(network.all_params, name='model.npz', sess=sess)")
    return session.run(list(variables or []))


def save_npz(save_list: Sequence[Any] | None = None, name: str = "model.npz", sess: Any = None) -> None:
    storage.save(with_suffix(name, ".npz"), {"params": values_of(save_list, sess)})
    log(f"[*] {name} saved")


def load_npz(path: str = "", name: str = "model.npz") -> list[np.ndarray]:
    file = f"{path}{name}" if os.path.exists(f"{path}{name}") else os.path.join(path, name)
    saved = storage.load(file)
    if not isinstance(saved, dict) or "params" not in saved:
        raise TlbookError("weights.saved_by_name", path=file)
    return list(saved["params"])


def assign(sess: Any, variables: Sequence[tf.Variable], values: Sequence[Any]) -> None:
    """Feeds each value to its variable's initializer: an `assign` would copy the weights into the graph for good."""
    for variable, value in zip(variables, values, strict=True):
        if not variable.shape.is_compatible_with(np.shape(value)):
            wanted = tuple(variable.shape.as_list())
            raise TlbookError("weights.wrong_shape", name=variable.op.name, wanted=wanted, saved=np.shape(value))
    initializers = [variable.initializer for variable in variables]
    sess.run(initializers, {op.inputs[1]: value for op, value in zip(initializers, values, strict=True)})


def assign_params(sess: Any, params: Sequence[Any], network: Any) -> list[Any]:
    """Fewer arrays than parameters fill the first layers. Without a session, returns the ops to run."""
    if len(params) > len(network.all_params):
        raise TlbookError("weights.too_many", saved=len(params), wanted=len(network.all_params))
    variables = network.all_params[: len(params)]
    if sess is not None and not any(map(tf.is_tensor, params)):
        assign(sess, variables, params)
        return []
    ops = [variable.assign(value) for variable, value in zip(variables, params, strict=True)]
    if sess is not None:
        sess.run(ops)
    return ops


def save_npz_dict(save_list: Sequence[Any] | None = None, name: str = "model.npz", sess: Any = None) -> None:
    named = dict(
        zip((first_name(variable.name) for variable in save_list or []), values_of(save_list, sess), strict=True)
    )
    with atomic_write(with_suffix(name, ".npz")) as file:
        np.savez(file, allow_pickle=False, **named)
    log(f"[*] Model saved in npz_dict {name}")


def load_and_assign_npz_dict(name: str = "model.npz", sess: Any = None) -> bool | None:
    if sess is None:
        raise ValueError("session is None.")
    if not os.path.exists(name):
        log(f"[!] Load {name} failed!")
        return False
    saved = storage.load(name)
    if not isinstance(saved, dict) or list(saved) == ["params"]:
        raise TlbookError("weights.saved_as_list", path=name)
    variables = {first_name(variable.name): variable for variable in v1.global_variables()}
    found = [key for key in saved if key in variables]
    if not found:
        raise TlbookError("weights.no_name_fits", path=name, names=", ".join(map(str, saved)))
    for key in saved.keys() - found:
        log(f"[!] Warning: Tensor named {key} not found in network.")
    assign(sess, [variables[key] for key in found], [saved[key] for key in found])
    log(f"[*] Model restored from npz_dict {name}")
    return None


def save_any_to_npy(save_dict: Any = None, name: str = "file.npy") -> None:
    storage.save(with_suffix(name, ".npy"), {} if save_dict is None else save_dict)


def load_npy_to_any(path: str = "", name: str = "file.npy") -> Any:
    return storage.load(os.path.join(path, name))


def install() -> None:
    by_position = (save_npz, load_npz, assign_params)
    for function in (*by_position, save_npz_dict, load_and_assign_npz_dict, save_any_to_npy, load_npy_to_any):
        setattr(tl.files, function.__name__, function)
