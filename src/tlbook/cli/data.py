"""`tlbook data`."""

from pathlib import Path

import click

from tlbook.cli.options import language_option
from tlbook.datasets import manifest, store
from tlbook.datasets.download import link_fault
from tlbook.display import table
from tlbook.messages import TlbookError, text, translated


@click.group()
@language_option
def data() -> None:
    """The book's data sets. TLBOOK_DATA sets their folder; TLBOOK_MIRROR a server to use instead of the mirrors."""


def chosen(names: tuple[str, ...]) -> list[manifest.Dataset]:
    return [manifest.find(name) for name in names or manifest.datasets()]


def status(dataset: manifest.Dataset) -> str:
    state = store.state(dataset)
    line = f"{dataset.name}: {text(f'data.{state}')}"
    if state in ("incomplete", "damaged"):
        return line + text("data.lacking", files=", ".join(store.lacking(dataset)))
    return line


@data.command("list")
@language_option
def list_datasets() -> None:
    """Show each data set, whether it is here, and its sample."""
    rows = [text("data.header").split("\t")]
    for dataset in chosen(()):
        sample = translated(dataset.sample["title"]) if dataset.sample else "-"
        rows.append([dataset.name, text(f"data.{store.state(dataset)}"), sample, dataset.licence])
    click.echo(table(rows))
    click.echo(text("data.folder", path=store.home()))


@data.command()
@click.argument("names", nargs=-1)
@language_option
def fetch(names: tuple[str, ...]) -> None:
    """Download the named data sets (default: the small ones that have a mirror)."""
    for dataset in chosen(names):
        if names or not (dataset.page or dataset.is_large):
            store.fetch(dataset)
        click.echo(status(dataset))


@data.command()
@click.argument("places", nargs=-1, required=True, metavar="[NAME] PATH...")
@language_option
def add(places: tuple[str, ...]) -> None:
    """Check files that you obtained by hand, or those in a folder, and keep a copy. NAME says of which data set."""
    names = places[:1] if places[1:] and is_name(places[0]) else ()
    candidates, added, refusals = chosen(names), {}, []
    for place in map(Path, places[len(names) :]):
        files = [place] if place.is_file() else store.files_to_add(candidates, place)
        if not files:
            refusals.append(text("data.nothing_to_add" if place.is_dir() else "run.no_such_file", path=place))
        for file in files:
            try:
                dataset = store.add(candidates, file)
            except TlbookError as refusal:  # one bad file does not keep the good ones out
                refusals.append(str(refusal))
            else:
                added[dataset.name] = dataset
                click.echo(text("data.added", path=file, name=dataset.name))
    for dataset in added.values():
        click.echo(status(dataset))
    if refusals:
        raise TlbookError("data.refusals", refusals="\n".join(dict.fromkeys(refusals)))


def is_name(word: str) -> bool:
    """In `add mnist ptb`, the first word may be a folder of data as well."""
    return word in manifest.datasets() and not store.files_to_add(chosen((word,)), Path(word))


@data.command()
@click.argument("names", nargs=-1)
@language_option
def verify(names: tuple[str, ...]) -> None:
    """Check the files that are here. Exits 1 if one is damaged."""
    any_damage = False
    for dataset in chosen(names):
        click.echo(status(dataset))
        for path, cause in store.damage(dataset).items():
            click.echo("  " + text("data.damaged_file", path=path, cause=cause, name=dataset.name))
            any_damage = True
    raise SystemExit(int(any_damage))


@data.command()
@click.argument("names", nargs=-1)
@language_option
def links(names: tuple[str, ...]) -> None:
    """Ask every mirror for its files, without downloading them. Exits 1 if one fails."""
    sizes = {mirror + file.name: file.size for one in chosen(names) for file in one.files for mirror in file.mirrors}
    any_fault = False
    for url, size in sizes.items():
        fault = link_fault(url, size)
        click.echo(f"{url}: {fault or text('install.fine')}")
        any_fault |= bool(fault)
    raise SystemExit(int(any_fault))
