"""`python -m benchmarks` prints the tables of docs/speed.md. It installs the peers that it needs."""

import importlib
import tempfile
from pathlib import Path

import click

PARTS = ("training", "commands", "click_log", "word_vectors")  # gensim last, since Python 3.14 has none


@click.command()
@click.argument("part", required=False, type=click.Choice(PARTS))
@click.argument("only", nargs=-1)
def main(part: str | None, only: tuple[str, ...]) -> None:
    """Runs every benchmark, or PART. ONLY: listings for training, groups for commands, corpora for word_vectors."""
    for name in [part] if part else PARTS:
        with tempfile.TemporaryDirectory() as folder:
            for row in importlib.import_module(f"benchmarks.{name}").table(Path(folder), only):
                print(row, flush=True)
        print()


main()
