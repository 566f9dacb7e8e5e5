"""What a script computes, each fact with its source line. docs/blueprints.md is the overview.

`record` runs a script under `recorder` in a child process; `comparison` sets two blueprints side by side.
"""

SECONDS = 300  # that a script may run, TensorFlow's start not counted: the largest listing on a slow laptop
