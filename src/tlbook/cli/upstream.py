"""`tlbook upstream`."""

import dataclasses
import json
from pathlib import Path

import click

from tlbook import paths
from tlbook.book import catalog
from tlbook.messages import TlbookError, text
from tlbook.messages.commands import Command, json_option


@click.command(cls=Command)
@click.argument("ids", nargs=-1)
@click.option("--checkout", type=click.Path(exists=True, file_okay=False, path_type=Path), help="help.checkout")
@click.option("--record", is_flag=True, help="help.record")
@click.option(
    "--report", type=click.Path(dir_okay=False, path_type=Path), default="reports/upstream.md", show_default=True
)
@json_option
def upstream(ids: tuple[str, ...], checkout: Path | None, record: bool, report: Path, as_json: bool) -> None:
    from tlbook.blueprint.diff import DIFFERENT
    from tlbook.upstream import check, drift, wording

    if record and not checkout:
        raise TlbookError("upstream.record_needs_checkout")
    if record and paths.IS_INSTALLED:
        raise TlbookError("upstream.record_needs_clone")
    listings = [catalog.resolve(one)[1] or catalog.find(one) for one in ids] or catalog.listings()
    rows, checkouts = check.check(listings, checkout, record)
    for one in checkouts if record else []:
        drift.accept(one)
    news = [line for one in checkouts for line in drift.news(one)]

    summary = [text("upstream.drift" if news else "upstream.no_drift"), *news] if checkouts else []
    status = max([row.status for row in rows] + [DIFFERENT] * bool(news))
    if red := dict.fromkeys(row.listing for row in rows if row.status):
        summary.append(text("upstream.what_now", ids=" ".join(red)))
    report.parent.mkdir(parents=True, exist_ok=True)
    report.write_text(wording.for_page(rows, summary), encoding="utf-8")
    if as_json:
        entries = [dataclasses.asdict(row) | {"result": row.result} for row in rows]
        click.echo(json.dumps({"listings": entries, "drift": news, "scope": text("upstream.scope")}, indent=2))
    else:
        click.echo("\n".join([*wording.for_terminal(rows), *summary, text("upstream.written", path=report)]))
    raise SystemExit(status)
