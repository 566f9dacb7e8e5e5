"""The options of `tlbook run`, which `python listing.py` takes too."""

import json
from pathlib import Path
from typing import Any

import click

from tlbook import current
from tlbook.book import catalog, parameters, source
from tlbook.diagnosis import typos
from tlbook.messages import text
from tlbook.messages.commands import Command


@click.command(cls=Command)
@click.argument("target")
@click.argument("arguments", nargs=-1, metavar="[-- ARGS]")
@click.option("--quick", is_flag=True, help="help.quick")
@click.option("--preset", metavar="NAME", help="help.preset")
@click.option("--set", "assignments", multiple=True, metavar="NAME=VALUE", help="help.set")
@click.option("--data", type=click.Choice(current.DATA_CHOICES, case_sensitive=False), help="help.data_kind")
@click.option("--device", type=click.Choice(current.DEVICE_CHOICES, case_sensitive=False), default="auto")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, metavar="N", show_default=True)
@click.option("--max-steps", type=click.IntRange(min=1), metavar="N", help="help.max_steps")
@click.option("--minutes", type=click.FloatRange(min=0, min_open=True), metavar="N", help="help.minutes")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="help.out")
@click.option("--trace", is_flag=True, help="help.trace")
@click.option("--speed-ups/--no-speed-ups", default=True, help="help.speed_ups")
@click.option("--settings", "inherited", hidden=True)  # a parent run's, as JSON
def run(
    target: str,
    arguments: tuple[str, ...],
    quick: bool,
    preset: str | None,
    assignments: tuple[str, ...],
    data: str | None,
    out: Path | None,
    inherited: str | None,
    **settings: Any,
) -> None:
    from tlbook.runner import script

    path, listing = catalog.resolve(target)
    code = source.read(path)
    if found := typos.repaired(code)[1]:
        lines = [f"  {code.place(typo.line)}: {typo.message}" for typo in found]
        raise SystemExit("\n".join([f"tlbook: {text('errors.does_not_parse', name=path.name)}", *lines]))
    overrides = parameters.overrides(code, listing, assignments, quick, preset)
    if listing and settings["device"] == "auto":
        settings["device"] = listing.auto_device
    settings["data"] = data or ("sample" if quick else "book")
    chosen = current.Settings(**json.loads(inherited) if inherited else settings)
    script.run(code, listing, chosen, overrides, out, arguments, quick)
