"""Restores `tf.flags`: a flag may be defined again, and arguments meant for others (a kernel's) are ignored."""

import math
import sys
from collections.abc import Callable
from typing import Any

from absl import flags as absl_flags

from tlbook.bridge.tensorflow.namespace import Namespace, tensorflow1, v1
from tlbook.patching import TENSORFLOW, patch, replace

# The reader's own set: absl's global one already has flags such as `log_dir`.
defined = absl_flags.FlagValues()


class Flags:
    """`FLAGS`, which reads the command line when a value is first wanted."""

    def __getattr__(self, name: str) -> Any:
        if not defined.is_parsed():
            defined(sys.argv, known_only=True)
        if name.endswith("__flags"):  # scripts print FLAGS.__flags
            return defined.flag_values_dict()
        return getattr(defined, name)

    def __setattr__(self, name: str, value: Any) -> None:
        getattr(self, name)  # parse first, or the command line would overwrite this later
        setattr(defined, name, value)


def redefinable(define: Callable[..., Any]) -> Callable[..., Any]:
    def define_flag(*args: Any, **kwargs: Any) -> None:
        name = args[0] if args else kwargs.get("name") or kwargs["flag_name"]
        if name in defined:
            delattr(defined, name)
        if define is v1.flags.DEFINE_integer and args[1:2] == (math.inf,):  # "no limit", which absl now refuses
            args = (name, sys.maxsize, *args[2:])
        define(*args, **kwargs, flag_values=defined)
        if defined.is_parsed():
            defined([sys.argv[0], *(word for word in sys.argv if word.startswith(f"--{name}="))])

    return define_flag


def run_app(main: Callable[[list[str]], Any] | None = None, argv: list[str] | None = None) -> None:
    remaining = defined(argv or sys.argv, known_only=True)
    if status := (main or sys.modules["__main__"].main)(remaining):
        sys.exit(status)


@patch(TENSORFLOW)
def lenient_flags() -> None:
    """`tf.flags` and `tf.app.run` work in a notebook too. A flag may be defined again, or default to infinity."""
    definers = {name: redefinable(getattr(v1.flags, name)) for name in dir(v1.flags) if name.startswith("DEFINE_")}
    flags = Namespace("tensorflow.flags", v1.flags, FLAGS=Flags(), **definers)
    replace(tensorflow1, flags=flags, app=Namespace("tensorflow.app", v1.app, flags=flags, run=run_app))
