"""`tlbook doctor`."""

import click

from tlbook.cli.options import language_option
from tlbook.messages import text


@click.command()
@language_option
def doctor() -> None:
    """Check the versions, the GPU, the fonts and the data, and say what to do about each problem. Exits 1 for one."""
    from tlbook import checkup

    n_problems = 0
    for verdict, message in checkup.findings():
        click.echo(f"[{text(f'install.{verdict}')}] {message}")
        n_problems += verdict == checkup.PROBLEM
    click.echo(text("install.problems", count=n_problems) if n_problems else text("install.healthy"))
    raise SystemExit(int(n_problems > 0))
