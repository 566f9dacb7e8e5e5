"""The command that runs this listing again as another task, with this run's code, parameters and settings."""

import sys
from pathlib import Path

from tlbook import current
from tlbook.book import catalog, parameters, source
from tlbook.runner.notebook.cells import CLUSTER_NETWORK


def command(cluster: str, task: str, folder: Path) -> list[str]:
    run = current.run
    script = run.script or source.read(catalog.find(run.target).path)
    defaults = parameters.defaults(script)
    # A parameter that the script computes is passed on only where --set has replaced it.
    given = [name for name in defaults if defaults[name] is not parameters.COMPUTED or name in run.parameters]
    values = {name: run.observed.namespace.get(name, defaults[name]) for name in given}
    changed = {name: value for name, value in values.items() if value != defaults[name]}
    path = script.path if run.script else with_edited_network(script, run.observed.cells.codes, folder.parent)
    options = [f"--set={name}={value!r}" for name, value in (changed | {"cluster": cluster, "task": task}).items()]
    return run.settings.child_command(path, f"--out={folder}", *options, "--", *(sys.argv[1:] if run.script else []))


def with_edited_network(script: source.Source, cells: list[str], folder: Path) -> Path:
    """The listing, with the network's cell as the notebook last ran it."""
    edited = "".join(f"\n{cell}\n" for cell in cells if CLUSTER_NETWORK in cell)
    parts = [edited if edited and CLUSTER_NETWORK in part else part for part in script.code.split("\n# %%")]
    (copy := folder / script.path.name).write_text("\n# %%".join(parts), encoding="utf-8")
    return copy
