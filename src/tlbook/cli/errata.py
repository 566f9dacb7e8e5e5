"""`tlbook errata`."""

import click

from tlbook.diagnosis.errata import Erratum
from tlbook.diagnosis.errata import errata as all_errata
from tlbook.messages import text, translated
from tlbook.messages.commands import Command


def heading(erratum: Erratum) -> str:
    where = {"chapter": erratum.chapter, "section": erratum.section, "page": erratum.page}
    parts = [text(f"errata.{name}", number=number) for name, number in where.items() if number]
    return f"{erratum.id}  ({', '.join(parts)}; {text(f'errata.{erratum.status}')})\n  {translated(erratum.title)}"


@click.command(cls=Command)
@click.argument("query", nargs=-1)
def errata(query: tuple[str, ...]) -> None:
    if not query:
        click.echo("\n".join(map(heading, all_errata().values())))
        return
    found = [erratum for erratum in all_errata().values() if erratum.answers(" ".join(query))]
    for erratum in found:
        body = [translated(erratum.text), *erratum.errors, text("errata.evidence", text=translated(erratum.evidence))]
        click.echo("\n  ".join([heading(erratum), *body]) + "\n")
    if not found:
        raise SystemExit(text("errata.none", query=" ".join(query)))
