"""Every private name of TensorFlow's that tlbook uses. A patch lists those that it needs, and is off without one."""

import inspect
import pkgutil
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

resolve = cache(pkgutil.resolve_name)


@dataclass
class Name:
    owner_path: str  # a module of tf_keras or below tensorflow.python, and after a colon a class in it
    attribute: str

    def __str__(self) -> str:
        return f"{self.owner_path}.{self.attribute}".replace(":.", ".").replace(":", ".")

    @cached_property
    def owner(self) -> Any:
        return resolve(self.owner_path if "tf_keras" in self.owner_path else f"tensorflow.python.{self.owner_path}")

    @property
    def place(self) -> tuple[Any, str]:
        """For `patching.wrap`."""
        return self.owner, self.attribute

    @property
    def exists(self) -> bool:
        """An attribute of instances is looked for in the code of their class."""
        try:
            methods = filter(inspect.isfunction, vars(self.owner).values()) if inspect.isclass(self.owner) else ()
            return hasattr(*self.place) or any(self.attribute in method.__code__.co_names for method in methods)
        except (ImportError, AttributeError):
            return False

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return getattr(self.owner, self.attribute)(*args, **kwargs)

    def of(self, instance: Any) -> Any:
        return getattr(instance, self.attribute)


def names(owner_path: str, *attributes: str) -> list[Name]:
    return [Name(owner_path, attribute) for attribute in attributes]


SESSION, GRAPH = "client.session:BaseSession", "framework.ops:Graph"
session_graph, is_closed, extend_graph = names(SESSION, "_graph", "_closed", "_extend_graph")
do_run, with_errors_translated, run_in_c = names(SESSION, "_do_run", "_do_call", "_call_tf_sessionrun")
make_callable = Name(SESSION, "_make_callable_from_options")
callable_options = Name("client.session:config_pb2", "CallableOptions")
fetch_handler = Name("client.session:", "_FetchHandler")
read_buffer = Name("client.session:tf_session", "TF_GetBuffer")

branch_or_loop, run_lock = names(GRAPH, "_get_control_flow_context", "_session_run_lock")
functions, finish_op = names(GRAPH, "_functions", "_create_op_helper")
op_number, c_op, update_input = names("framework.ops:Operation", "_id", "_c_op", "_update_input")
c_tensor, tensor_shape = names("framework.ops:SymbolicTensor", "_as_tf_output", "_shape")
ops_module = Name("framework:", "ops")
differentiate = Name("ops.gradients_util:", "_GradientsHelper")  # where `tf.gradients` and every optimizer arrive
weigh_losses = Name("ops.losses.losses_impl:", "compute_weighted_loss")
flatten_feed = Name("util.nest:", "flatten_dict_items")

filter_frames = Name("util.traceback_utils:", "_process_traceback_frames")
INNER_MODULES = ["pywrap_tensorflow", "framework.graph_util", "framework.ops", "ops.rnn_cell", "ops.rnn_cell_impl"]
INNER_MODULES += ["ops.array_ops", "ops.control_flow_ops", "ops.math_ops", "ops.variable_scope", "ops.variables"]
imported_in_2018 = [Name(f"{module}:", "__spec__") for module in INNER_MODULES]  # only the module has to be there

STORE = "ops.variable_scope:_VariableStore"
get_variable, get_shards = names(STORE, "_get_single_variable", "_get_partitioned_variable")
stored_variables, stored_shards = names(STORE, "_vars", "_partitioned_vars")
server_definition = Name("training.server_lib:", "_make_server_def")

MOMENTUM, RMSPROP = "training.momentum:MomentumOptimizer", "training.rmsprop:RMSPropOptimizer"
*momentum_settings, is_nesterov = names(MOMENTUM, "_learning_rate_tensor", "_momentum_tensor", "_use_nesterov")
rmsprop_settings = names(RMSPROP, "_learning_rate_tensor", "_decay_tensor", "_momentum_tensor", "_epsilon_tensor")
adam_settings = names("training.adam:AdamOptimizer", "_lr_t", "_beta1_t", "_beta2_t", "_epsilon_t")
adam_powers = Name("training.adam:AdamOptimizer", "_get_beta_accumulators")

CELLS = "tf_keras.src.layers.rnn"
cell_activation, forget_bias = names(f"{CELLS}.legacy_cells:BasicLSTMCell", "_activation", "_forget_bias")
KEEPS = ("_input_keep_prob", "_output_keep_prob", "_state_keep_prob")
cell_dropout = names(f"{CELLS}.legacy_cell_wrappers:DropoutWrapper", *KEEPS, "_variational_recurrent", "_seed")

FILES = "lib.io._pywrap_file_io:"
file_readers = names(FILES, "FileExists", "IsDirectory", "Stat", "BufferedInputStream")
file_readers.append(Name("lib.io._pywrap_record_io:", "RecordIterator"))
file_changers = names(FILES, "WritableFile", "DeleteFile", "DeleteRecursively", "RenameFile")
write_file, delete_file, delete_folder, rename_file = file_changers
copy_file, make_folder, list_folder, match_files = names(
    FILES, "CopyFile", "CreateDir", "GetChildren", "GetMatchingFiles"
)
read_checkpoint = Name("training.py_checkpoint_reader:", "CheckpointReader")

FOR_FILES = [*file_readers, *file_changers, copy_file, make_folder, list_folder, match_files, read_checkpoint]
FOR_TWINS = [session_graph, extend_graph, do_run, with_errors_translated, run_in_c, read_buffer, run_lock, functions]
FOR_TWINS += [branch_or_loop, op_number, c_op, update_input, c_tensor]
