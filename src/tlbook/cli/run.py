"""`tlbook run`."""

from pathlib import Path
from typing import Any

import click

from tlbook import catalog, current, parameters, source, typos
from tlbook.cli.options import language_option, set_option
from tlbook.messages import text


@click.command()
@click.argument("target")
@click.argument("arguments", nargs=-1, metavar="[-- ARGS]")
@click.option("--quick", is_flag=True, help="The listing's short settings, on the embedded sample. Needs no network.")
@click.option("--preset", metavar="NAME", help="One of the listing's named settings.")
@set_option
@click.option(
    "--data",
    type=click.Choice(current.DATA_CHOICES, case_sensitive=False),
    help="What the loaders return (default: book; sample with --quick).",
)
@click.option("--device", type=click.Choice(current.DEVICE_CHOICES, case_sensitive=False), default="auto")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, metavar="N", show_default=True)
@click.option("--max-steps", type=click.IntRange(min=1), metavar="N", help="End training after N steps.")
@click.option("--minutes", type=click.FloatRange(min=0, min_open=True), metavar="N", help="End it after N minutes.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where figures, weights and result.json go (default: a new folder in runs/). An earlier run's resumes it.",
)
@click.option("--trace", is_flag=True, help="Show an error's whole trace, in place of its explanation.")
@click.option("--speed-ups/--no-speed-ups", default=True, help="Without them, every op is the one the code names.")
@language_option
def run(
    target: str,
    arguments: tuple[str, ...],
    quick: bool,
    preset: str | None,
    assignments: tuple[str, ...],
    data: str | None,
    out: Path | None,
    **settings: Any,
) -> None:
    """Run a listing (such as ch05/word2vec), or any .py or .ipynb in the book's dialect."""
    from tlbook.runner import script

    path, listing = catalog.resolve(target)
    code = source.read(path)
    if found := typos.repaired(code)[1]:
        lines = [f"  {code.place(typo.line)}: {typo.message}" for typo in found]
        raise SystemExit("\n".join([f"tlbook: {text('errors.does_not_parse', name=path.name)}", *lines]))
    overrides = parameters.overrides(code, listing, assignments, quick, preset)
    if listing and settings["device"] == "auto":
        settings["device"] = listing.auto_device
    chosen = current.Settings(data=data or ("sample" if quick else "book"), **settings)
    script.run(code, listing, chosen, overrides, out, arguments, quick)
