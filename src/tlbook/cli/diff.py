"""`tlbook diff`."""

import json
from pathlib import Path

import click

from tlbook.blueprint import SECONDS
from tlbook.messages import TlbookError, text
from tlbook.messages.commands import Command, json_option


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
@click.option("--report", "out", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="help.report")
@json_option
def diff(
    mine: Path, reference: str | None, assignments: tuple[str, ...], timeout: float, out: Path | None, as_json: bool
) -> None:
    from tlbook.blueprint import class_report, diff, report, submissions
    from tlbook.runner import folders

    is_class = mine.is_dir() or mine.suffix.lower() == ".zip"
    with submissions.found_in(mine) as found:
        scripts, left_out = (found.scripts, found.left_out) if is_class else ({mine.name: mine}, {})
        if left_out:
            click.echo(class_report.as_list(left_out) + "\n", err=as_json)
        if not scripts:
            raise TlbookError("diff.empty_folder", path=mine)
        folder = out and folders.create(Path.cwd(), out, "")
        outcomes, twins = diff.diff(list(scripts.values()), reference, assignments, timeout), found.identical()
        entries = [
            class_report.Entry(name, one, twins.get(name, [])) for name, one in zip(scripts, outcomes, strict=True)
        ]
        if as_json:
            reports = [report.as_json(one) | {"name": name, "identical_to": same} for name, one, same in entries]
            click.echo(json.dumps(reports if is_class else reports[0], indent=2))
        else:
            click.echo(class_report.as_table(entries) if is_class else report.as_text(outcomes[0]))
        if folder:
            class_report.write(folder, entries, left_out)
            click.echo(text("diff.report_written", path=folder), err=as_json)
    raise SystemExit(max(outcome.status for outcome in outcomes))
