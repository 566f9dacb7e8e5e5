"""Restores TensorFlow 1's names: what `import tensorflow` gives the reader's code and TensorLayer."""

import types
from typing import Any

import tensorflow as tf
import wrapt


class Namespace(types.ModuleType):
    """A module that has every name of `base`, and some of its own. The base itself is left as it is."""

    def __init__(self, name: str, base: Any = None, /, **names: Any) -> None:
        super().__init__(name)
        vars(self).update(names, _base=base)

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [public for public in dir(self) if not public.startswith("_")]
        if not hasattr(self._base, name):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}", name=name, obj=self)
        return getattr(self._base, name)

    def __dir__(self) -> list[str]:
        return sorted({*vars(self), *dir(self._base)})


v1 = tf.compat.v1
mnist_tutorial = Namespace(
    "tensorflow.examples.tutorials.mnist", input_data=wrapt.lazy_import("tlbook.bridge.tensorflow.input_data")
)
tensorflow1 = Namespace(
    "tensorflow",
    v1,
    __version__=tf.__version__,
    compat=tf.compat,
    nn=Namespace("tensorflow.nn", v1.nn, sigmoid=v1.sigmoid),  # one function, as ReconLayer's `==` expects
    contrib=Namespace("tensorflow.contrib", wrapt.lazy_import("tlbook.bridge.tensorflow.contrib")),
    examples=Namespace("tensorflow.examples", tutorials=Namespace("tutorials", mnist=mnist_tutorial)),
    train=Namespace("tensorflow.train", v1.train),
)
