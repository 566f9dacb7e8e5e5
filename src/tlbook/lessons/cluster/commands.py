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
        *options(run.settings),
        *(["--", *sys.argv[1:]] if run.script else []),
    ]


def options(settings: current.Settings) -> list[str]:
    valued = {name: getattr(settings, name) for name in ("data", "device", "seed", "max_steps", "minutes")}
    flags = {"--trace": settings.trace, "--no-speed-ups": not settings.speed_ups}
    return [
        *(f"--{name.replace('_', '-')}={value}" for name, value in valued.items() if value is not None),
        *(flag for flag, is_set in flags.items() if is_set),
    ]
