"""Makes a run repeatable: the seed reaches Python, NumPy and every graph that the script creates."""

import random
from typing import Any

import numpy as np
import tensorflow as tf

from tlbook import current


def reseed() -> None:
    seed = current.run.settings.seed
    random.seed(seed)
    np.random.seed(seed)
    tf.compat.v1.set_random_seed(seed)


def install() -> None:
    create_graph = tf.Graph.__init__

    def create_seeded_graph(graph: tf.Graph, *args: Any, **kwargs: Any) -> None:
        create_graph(graph, *args, **kwargs)
        graph.seed = current.run.settings.seed

    tf.Graph.__init__ = create_seeded_graph
