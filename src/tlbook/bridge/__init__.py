"""Runs the book's dialect, TensorLayer 1.x on TensorFlow 1.x, on today's TensorFlow.

Importing this package does not import TensorFlow. `tlbook doctor --patches` lists what it changes.
"""

from tlbook import patching
from tlbook.bridge import startup


def install(device: str, speed_ups: bool) -> None:
    """Safe to call again. Each group of modules can be imported only once the one before it is in place."""
    startup.start_tensorflow(device)
    from tlbook.bridge import imports, rewriting
    from tlbook.bridge.libraries import (
        arrays,
        axes,
        fonts,
        integers,
        numbers,
        plots,
        processes,
        scipy_pictures,
        sentences,
        standard,
    )
    from tlbook.bridge.tensorflow import flags, optimizers, servers, sessions

    patching.apply(imports, rewriting, flags, optimizers, servers, sessions)
    patching.apply(arrays, integers, scipy_pictures, sentences, axes, plots, fonts, numbers, processes, standard)
    from tlbook.bridge import speed
    from tlbook.bridge.tensorlayer import batches, images, layers, loaders, spellings, weights, words

    patching.apply(layers, spellings, batches, images, words, weights, loaders)
    speed.switch(speed_ups)
