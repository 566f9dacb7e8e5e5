"""Restores `tl.files`' saving and loading, atomically and without pickle (`tlbook.storage` has the format)."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook import storage
from tlbook.bridge.tensorflow.graphs import saved_name
from tlbook.bridge.tensorflow.namespace import tensorflow1, v1
from tlbook.messages import TlbookError, say
from tlbook.patching import TENSORLAYER, patch, replace
from tlbook.paths import atomic_write

log = tl._logging.info


def with_suffix(name: Any, suffix: str) -> str:
    """NumPy adds the suffix to a name that lacks it."""
    return str(name) if str(name).endswith(suffix) else f"{name}{suffix}"


def values_of(variables: Sequence[Any] | None, sess: Any, name: str) -> list[np.ndarray]:
    if not (variables := list(variables or [])):
        raise TlbookError("weights.nothing_to_save", path=name)
    session = sess or v1.get_default_session()
    if session is None:
        raise ValueError("Pass the session: save_npz(network.all_params, name='model.npz', sess=sess)")
    return session.run(variables)


def is_missing(path: Any, exists: Callable[[Any], bool] = os.path.exists) -> bool:
    """For the loaders that carry on without their file, as a script's first run needs them to."""
    if exists(path):
        return False
    say("weights.nothing_loaded", path=path)
    return True


def saved_in(path: str) -> Any:
    """Refuses the file that TensorLayer wrote when it was given no list."""
    saved = storage.load(path)
    if isinstance(saved, dict) and (not saved or (list(saved) == ["params"] and not len(saved["params"]))):
        raise TlbookError("weights.empty", path=path)
    return saved


def save_npz(save_list: Sequence[Any] | None = None, name: str = "model.npz", sess: Any = None) -> None:
    storage.save(with_suffix(name, ".npz"), {"params": values_of(save_list, sess, name)})
    log(f"[*] {name} saved")


def load_npz(path: str = "", name: str = "model.npz") -> list[np.ndarray]:
    file = f"{path}{name}" if os.path.exists(f"{path}{name}") else os.path.join(path, name)
    saved = saved_in(file)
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


def load_and_assign_npz(sess: Any = None, name: str = "model.npz", network: Any = None) -> Any:
    if network is None or sess is None:
        raise ValueError("network is None." if network is None else "session is None.")
    if is_missing(name):
        return False
    params = tl.files.load_npz(name=name)
    tl.files.assign_params(sess, params, network)
    if len(params) < len(network.all_params):
        say("weights.partly_loaded", path=name, saved=len(params), wanted=len(network.all_params))
    log(f"[*] Load {name} SUCCESS!")
    return network


def save_npz_dict(save_list: Sequence[Any] | None = None, name: str = "model.npz", sess: Any = None) -> None:
    variables = list(save_list or [])
    named = dict(zip((f"{saved_name(one)}:0" for one in variables), values_of(variables, sess, name), strict=True))
    with atomic_write(with_suffix(name, ".npz")) as file:
        np.savez(file, allow_pickle=False, **named)
    log(f"[*] Model saved in npz_dict {name}")


def load_and_assign_npz_dict(name: str = "model.npz", sess: Any = None) -> bool | None:
    if sess is None:
        raise ValueError("session is None.")
    if is_missing(name):
        return False
    saved = saved_in(name)
    if not isinstance(saved, dict) or list(saved) == ["params"]:
        raise TlbookError("weights.saved_as_list", path=name)
    variables = {f"{saved_name(variable)}:0": variable for variable in v1.global_variables()}
    found = [key for key in saved if key in variables]
    if not found:
        raise TlbookError("weights.no_name_fits", path=name, names=", ".join(map(str, saved)))
    for key in saved.keys() - found:
        log(f"[!] Warning: Tensor named {key} not found in network.")
    assign(sess, [variables[key] for key in found], [saved[key] for key in found])
    log(f"[*] Model restored from npz_dict {name}")
    return None


def load_ckpt(
    sess: Any = None,
    mode_name: str = "model.ckpt",
    save_dir: str = "checkpoint",
    var_list: Sequence[Any] | None = None,
    is_latest: bool = True,
    printable: bool = False,
) -> None:
    """As in 2018 the script carries on whatever goes wrong, but the reader is told."""
    if sess is None:
        raise ValueError("session is None.")
    path = (is_latest and tensorflow1.train.latest_checkpoint(save_dir)) or os.path.join(save_dir, mode_name)
    if is_missing(path, v1.train.checkpoint_exists):
        return
    variables = var_list or v1.global_variables()
    log(f"[*] load {path} n_params: {len(variables)}")
    for index, variable in enumerate(variables if printable else []):
        log(f"  param {index:3}: {variable.name:15}   {variable.shape}")
    try:
        v1.train.Saver(variables).restore(sess, path)
    except tf.errors.OpError as error:
        cause = re.search(r"Key \S+ not found|Assign requires shapes.*", error.message)
        say("weights.checkpoint_unfit", path=path, cause=cause[0] if cause else error.message.partition("\n")[0])


def save_any_to_npy(save_dict: Any = None, name: str = "file.npy") -> None:
    storage.save(with_suffix(name, ".npy"), {} if save_dict is None else save_dict)


def load_npy_to_any(path: str = "", name: str = "file.npy") -> Any:
    return storage.load(os.path.join(path, name))


@patch(TENSORLAYER)
def safe_weights() -> None:
    """`tl.files` saves atomically and without pickle, and says when nothing was saved or loaded."""
    replace(tl.files, save_npz, load_npz, assign_params, load_and_assign_npz, save_any_to_npy, load_npy_to_any)
    replace(tl.files, save_npz_dict, load_and_assign_npz_dict, load_ckpt)
