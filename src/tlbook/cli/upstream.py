"""`tlbook upstream`."""

import dataclasses
import json
import re
from pathlib import Path

import click

from tlbook import catalog, paths
from tlbook.cli.options import json_option, language_option
from tlbook.display import table
from tlbook.messages import TlbookError, text


def markdown(cells: list[list[str]], news: list[str]) -> str:
    def escaped(cell: str) -> str:
        return re.sub(r"([\\|*_`<\[])", r"\\\1", " ".join(cell.split()))

    header, *body = ("| " + " | ".join(map(escaped, row)) + " |" for row in cells)
    lines = [f"# {text('upstream.title')}", "", header, "|---" * len(cells[0]) + "|", *body]
    return "\n".join(lines + [f"\n{escaped(line)}" for line in news]) + "\n"


@click.command()
@click.argument("ids", nargs=-1)
@click.option(
    "--checkout",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A clone of the authors' repository, or a folder of clones: verify and run the pinned files, report drift.",
)
@click.option("--record", is_flag=True, help="With --checkout: rewrite the recordings and accept the drift.")
@click.option(
    "--report", type=click.Path(dir_okay=False, path_type=Path), default="reports/upstream.md", show_default=True
)
@json_option
@language_option
def upstream(ids: tuple[str, ...], checkout: Path | None, record: bool, report: Path, as_json: bool) -> None:
    """Check the listings (default: all) against the authors' examples.

    Exits 0 if they match, 1 for a difference that is not accepted or for drift, 2 when it cannot tell.
    """
    from tlbook.blueprint.diff import DIFFERENT
    from tlbook.blueprint.report import VERDICTS
    from tlbook.upstream import check, drift

    if record and not checkout:
        raise TlbookError("upstream.record_needs_checkout")
    if record and paths.IS_INSTALLED:
        raise TlbookError("upstream.record_needs_clone")
    listings = [catalog.resolve(one)[1] or catalog.find(one) for one in ids] or catalog.listings()
    rows, checkouts = check.check(listings, checkout, record)
    for one in checkouts if record else []:
        drift.accept(one)
    news = [line for one in checkouts for line in drift.news(one)]

    cells = [text("upstream.header").split("\t")]
    for row in rows:
        verdict = text(f"upstream.{VERDICTS[row.status] if row.has_upstream else 'none'}")
        cells.append([row.listing, row.variant, verdict, "; ".join(row.details)])
    summary = [text("upstream.drift" if news else "upstream.no_drift"), *news] if checkouts else []
    status = max([row.status for row in rows] + [DIFFERENT] * bool(news))
    if red := dict.fromkeys(row.listing for row in rows if row.status):
        summary.append(text("upstream.what_now", ids=" ".join(red)))
    report.parent.mkdir(parents=True, exist_ok=True)
    report.write_text(markdown(cells, summary), encoding="utf-8")
    if as_json:
        click.echo(json.dumps({"listings": list(map(dataclasses.asdict, rows)), "drift": news}, indent=2))
    else:
        click.echo("\n".join([table(cells), *summary, text("upstream.written", path=report)]))
    raise SystemExit(status)
