"""`tlbook list`."""

import json

import click

from tlbook.book import catalog
from tlbook.messages import text, translated
from tlbook.messages.commands import Command, json_option
from tlbook.messages.display import duration, table


@click.command("list", cls=Command)
@json_option
def list_listings(as_json: bool) -> None:
    listings = catalog.listings()
    if as_json:
        fields = ("id", "path", "notebook", "data", "seconds", "metrics", "choices", "presets")
        entries = [{name: getattr(one, name) for name in fields} | {"title": translated(one.title)} for one in listings]
        click.echo(json.dumps(entries, indent=2, default=str))
        return
    rows = [text("run.listing_header").split("\t")]
    for one in listings:
        times = [duration(one.seconds[mode]) for mode in ("quick", "book")]
        rows.append([one.id, translated(one.title), ", ".join(one.data) or "-", *times])
    click.echo(table(rows))
