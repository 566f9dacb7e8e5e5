"""`tlbook doctor`."""

import click

from tlbook.messages import text
from tlbook.messages.commands import Command
from tlbook.messages.display import table


@click.command(cls=Command)
@click.option("--patches", is_flag=True, help="help.patches")
def doctor(patches: bool) -> None:
    from tlbook.diagnosis import doctor

    if patches:
        rows = [[one["name"], doctor.state_of(one), one["purpose"]] for one in doctor.started()["patches"]]
        return click.echo(table([text("install.patch_header").split("\t"), *rows]))
    n_problems = 0
    for verdict, message in doctor.findings():
        click.echo(f"[{text(f'install.{verdict}')}] {message}")
        n_problems += verdict == doctor.PROBLEM
    click.echo(text("install.problems", count=n_problems) if n_problems else text("install.healthy"))
    raise SystemExit(int(n_problems > 0))
