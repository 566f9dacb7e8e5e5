"""`tlbook diff`."""

import json
from pathlib import Path

import click

from tlbook.blueprint import SECONDS
from tlbook.messages import TlbookError, text
from tlbook.messages.commands import Command, json_option
from tlbook.messages.display import table


def scripts_in(folder: Path) -> list[Path]:
    """Also in subfolders, as when each student hands in one; not in hidden ones or in virtual environments."""
    found = [path for path in folder.iterdir() if not path.name.startswith(".")]
    inner = [path for path in found if path.is_dir() and not path.is_symlink() and not (path / "pyvenv.cfg").exists()]
    here = [path for path in found if path.suffix.lower() in (".py", ".ipynb") and path.is_file()]
    return sorted(here + [path for subfolder in inner for path in scripts_in(subfolder)])


@click.command(cls=Command)
@click.argument("mine", type=click.Path(exists=True, path_type=Path))
@click.argument("reference", required=False)
@click.option("--set", "assignments", multiple=True, metavar="NAME=VALUE", help="help.set_reference")
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="help.timeout",
)
@json_option
def diff(mine: Path, reference: str | None, assignments: tuple[str, ...], timeout: float, as_json: bool) -> None:
    from tlbook.blueprint import diff, report

    paths = scripts_in(mine) if mine.is_dir() else [mine]
    if not paths:
        raise TlbookError("diff.empty_folder", path=mine)
    outcomes = diff.diff(paths, reference, assignments, timeout)
    if as_json:
        reports = list(map(report.as_json, outcomes))
        click.echo(json.dumps(reports if mine.is_dir() else reports[0], indent=2))
    elif mine.is_dir():
        click.echo(table([text("diff.table_header").split("\t"), *(report.as_row(one, mine) for one in outcomes)]))
    else:
        click.echo(report.as_text(outcomes[0]))
    raise SystemExit(max(outcome.status for outcome in outcomes))
