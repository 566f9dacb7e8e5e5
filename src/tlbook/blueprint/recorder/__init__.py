"""The child process that watches a script run. `python -m tlbook.blueprint.recorder JOB.json` starts it."""
