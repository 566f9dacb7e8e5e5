"""`tlbook show`."""

import sys

import click

from tlbook.book import catalog, parameters, plain, source
from tlbook.messages.commands import Command


@click.command(cls=Command)
@click.argument("listing_id", metavar="ID")
@click.option("--preset", metavar="NAME", help="help.preset")
@click.option("--set", "assignments", multiple=True, metavar="NAME=VALUE", help="help.set")
@click.option("-n", "--line-numbers", is_flag=True, help="help.line_numbers")
def show(listing_id: str, preset: str | None, assignments: tuple[str, ...], line_numbers: bool) -> None:
    path, listing = catalog.resolve(listing_id)
    listing = listing or catalog.find(listing_id)
    code = source.read(path)
    numbers, lines = zip(
        *plain.numbered_lines(code, parameters.overrides(code, listing, assignments, preset=preset)), strict=True
    )
    if sys.stdout.isatty():
        lines = tuple(coloured("\n".join(lines)).split("\n"))
    if line_numbers:
        lines = tuple(f"{number or '':>4}  {line}".rstrip() for number, line in zip(numbers, lines, strict=True))
    shown = "\n".join(lines)
    click.echo(shown if sys.stdout.isatty() else shown.encode())  # a Python file is UTF-8, on Windows too


def coloured(code: str) -> str:
    from pygments import highlight
    from pygments.formatters import TerminalFormatter
    from pygments.lexers import PythonLexer

    return highlight(code, PythonLexer(), TerminalFormatter()).removesuffix("\n")
