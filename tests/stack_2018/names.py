"""Writes the public names of the libraries that a learner's script uses, by module, to the file given."""

import importlib
import inspect
import json
import sys

import matplotlib

matplotlib.use("agg")
GROUPS = {
    "tensorlayer": ". activation cost files iterate layers nlp prepro rein utils visualize",
    "tensorflow": ". app contrib data distributions gfile image layers losses metrics nn nn.rnn_cell summary train",
    "tensorflow.contrib": "distributions framework layers learn legacy_seq2seq opt rnn seq2seq slim",
    "tensorflow.python": "client.device_lib framework.graph_util framework.ops ops.array_ops ops.control_flow_ops "
    "ops.math_ops ops.rnn ops.rnn_cell ops.variable_scope platform.gfile training.moving_averages util.nest",
    "tensorflow.examples.tutorials.mnist": "input_data",
    "numpy": ". random",
    "matplotlib": "pyplot",
    "scipy": "misc",
    "gym": ". spaces wrappers",
    "collections": ".",
    "time": ".",
}
FUTURE = ("absolute_import", "division", "print_function", "unicode_literals", "xrange")
HAVE_SUBMODULES = ("tensorflow", "tensorflow.contrib", "tensorlayer")


def module_at(path):
    try:
        return importlib.import_module(path)
    except ImportError:
        parent, _, name = path.rpartition(".")
        return getattr(module_at(parent), name)


names = {}
for package, members in GROUPS.items():
    for path in [(package + "." + member).rstrip(".") for member in members.split()]:
        module = module_at(path)
        public = [name for name in dir(module) if not name.startswith("_") and name not in FUTURE]
        names[path] = " ".join(n for n in public if path in HAVE_SUBMODULES or not inspect.ismodule(getattr(module, n)))
with open(sys.argv[1], "w") as file:
    json.dump(names, file, indent=0, sort_keys=True)
