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
        click.echo(f"{dataset.name}: {text(f'data.{store.state(dataset)}')}")


@data.command()
@click.argument("files", nargs=-1, required=True, metavar="[NAME] FILE...")
@language_option
def add(files: tuple[str, ...]) -> None:
    """Check files that you obtained by hand, and keep a copy. NAME says which data set they have to belong to."""
    names = files[:1] if files[1:] and files[0] in manifest.datasets() else ()
    for file in map(Path, files[len(names) :]):
        if not file.is_file():
            raise TlbookError("run.no_such_file", path=file)
        dataset = store.add(chosen(names), file)
        click.echo(f"{file} -> {dataset.name}: {text(f'data.{store.state(dataset)}')}")


@data.command()
@click.argument("names", nargs=-1)
@language_option
def verify(names: tuple[str, ...]) -> None:
    """Check the files that are here. Exits 1 if one is damaged."""
    any_damage = False
    for dataset in chosen(names):
        click.echo(f"{dataset.name}: {text(f'data.{store.state(dataset)}')}")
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
