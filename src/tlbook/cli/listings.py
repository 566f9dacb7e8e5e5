"""`tlbook list`."""

import json

import click

from tlbook.book import catalog, references
from tlbook.messages import text, translated
from tlbook.messages.commands import Command, json_option
from tlbook.messages.display import duration, table


@click.command("list", cls=Command)
@json_option
def list_listings(as_json: bool) -> None:
    listings = catalog.listings()
    times = {one: references.book_seconds(one) for one in listings}
    if as_json:
        fields = ("id", "path", "notebook", "data", "metrics", "choices", "presets")
        entries = [
            {name: getattr(one, name) for name in fields}
            | {"title": translated(one.title), "seconds": one.seconds | {"book": book}, "is_extrapolated": is_guess}
            for one, (book, is_guess) in times.items()
        ]
        click.echo(json.dumps(entries, indent=2, default=str))
        return
    rows = [text("run.listing_header").split("\t")]
    for one, (book, is_guess) in times.items():
        durations = [duration(one.seconds["quick"]), "~" * is_guess + duration(book)]
        rows.append([one.id, translated(one.title), ", ".join(one.data) or "-", *durations])
    click.echo(f"{table(rows)}\n\n{text('run.extrapolated')}")
