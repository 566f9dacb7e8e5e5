"""The code companion to 《深度学习：一起玩转TensorLayer》.

`import tlbook; tlbook.setup()` makes the book's TensorFlow 1 code run in a script or notebook.
"""

from tlbook.blueprint.notebook import diff
from tlbook.runner.entry import begin, finish, setup

__all__ = ["begin", "diff", "finish", "setup"]
