"""The command that runs this listing again as another task, with this run's code, parameters and settings."""

import sys
from pathlib import Path

from tlbook import catalog, current, parameters, source
from tlbook.lessons.cluster.notebook import with_edited_network


def command(cluster: str, task: str, folder: Path) -> list[str]:
    run = current.run
    script = run.script or source.read(catalog.find(run.target).path)
    defaults = parameters.defaults(script)
    # A parameter that the script computes is passed on only where --set has replaced it.
    given = [name for name in defaults if defaults[name] is not parameters.COMPUTED or name in run.parameters]
    values = {name: run.namespace.get(name, defaults[name]) for name in given}
    changed = {name: value for name, value in values.items() if value != defaults[name]}
    path = script.path if run.script else with_edited_network(script, folder.parent)
    return [
        *(sys.executable, "-m", "tlbook", "run", str(path), f"--out={folder}"),
        *(f"--set={name}={value!r}" for name, value in (changed | {"cluster": cluster, "task": task}).items()),
        *run.settings.as_options(),
        *(["--", *sys.argv[1:]] if run.script else []),
    ]
