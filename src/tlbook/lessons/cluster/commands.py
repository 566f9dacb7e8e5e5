"""The command that runs this listing again as another task, with this run's code, parameters and settings."""

import sys
from pathlib import Path

from tlbook import catalog, current, parameters, source

NETWORK_MARK = "replica_device_setter("


def command(cluster: str, task: str, folder: Path) -> list[str]:
    run = current.run
    script = run.script or source.read(catalog.find(run.target).path)
    defaults = parameters.defaults(script)
    # A parameter that the script computes is passed on only where --set has replaced it.
    given = [name for name in defaults if defaults[name] is not parameters.COMPUTED or name in run.parameters]
    values = {name: run.namespace.get(name, defaults[name]) for name in given}
    changed = {name: value for name, value in values.items() if value != defaults[name]}
    path = script.path if run.script else with_notebooks_network(script, folder)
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


def with_notebooks_network(script: source.Source, folder: Path) -> Path:
    """The listing, with the network's cell as the notebook last ran it. Or the workers would train two networks."""
    shell = current.notebook_shell()
    edited = [code for code in (shell.user_ns["In"] if shell else []) if NETWORK_MARK in code]
    if not edited:
        return script.path
    cells = script.path.read_text(encoding="utf-8").split("\n# %%")
    copy = folder.parent / script.path.name
    code = "\n# %%".join(f"\n{edited[-1]}\n" if NETWORK_MARK in cell else cell for cell in cells)
    copy.write_text(code, encoding="utf-8")
    return copy
