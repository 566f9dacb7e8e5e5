"""`tlbook errata`."""

import click

from tlbook.cli.options import language_option
from tlbook.errata import Erratum
from tlbook.errata import errata as all_errata
from tlbook.messages import text, translated


def heading(erratum: Erratum) -> str:
    where = {"chapter": erratum.chapter, "section": erratum.section, "page": erratum.page}
    parts = [text(f"errata.{name}", number=number) for name, number in where.items() if number]
    return f"{erratum.id}  ({', '.join(parts)}; {text(f'errata.{erratum.status}')})\n  {translated(erratum.title)}"


@click.command()
@click.argument("query", nargs=-1)
@language_option
def errata(query: tuple[str, ...]) -> None:
    """Show the known errors of the book and its code, by page (140), chapter (ch05), section (5.3) or error text."""
    if not query:
        click.echo("\n".join(map(heading, all_errata().values())))
        return
    found = [erratum for erratum in all_errata().values() if erratum.answers(" ".join(query))]
    for erratum in found:
        body = [translated(erratum.text), *erratum.errors, text("errata.evidence", text=translated(erratum.evidence))]
        click.echo("\n  ".join([heading(erratum), *body]) + "\n")
    if not found:
        raise SystemExit(text("errata.none", query=" ".join(query)))
