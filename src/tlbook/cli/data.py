"""`tlbook data`."""

from pathlib import Path

import click

from tlbook.datasets import manifest, store
from tlbook.datasets.download import link_fault
from tlbook.messages import TlbookError, text, translated
from tlbook.messages.commands import Group
from tlbook.messages.display import table

data = Group("data")


def chosen(names: tuple[str, ...]) -> list[manifest.Dataset]:
    return [manifest.find(name) for name in names or manifest.datasets()]


def status(dataset: manifest.Dataset) -> str:
    state = store.state(dataset)
    line = f"{dataset.name}: {text(f'data.{state}')}"
    if state in ("incomplete", "damaged"):
        return line + text("data.lacking", files=", ".join(store.lacking(dataset)))
    return line


@data.command("list", help="help.data_list")
def list_datasets() -> None:
    rows = [text("data.header").split("\t")]
    for dataset in chosen(()):
        sample = translated(dataset.sample["title"]) if dataset.sample else "-"
        rows.append([dataset.name, text(f"data.{store.state(dataset)}"), sample, dataset.licence])
    click.echo(table(rows))
    click.echo(text("data.folder", path=store.home()))


@data.command(help="help.data_fetch")
@click.argument("names", nargs=-1)
def fetch(names: tuple[str, ...]) -> None:
    for dataset in chosen(names):
        if names or not (dataset.page or dataset.is_large):
            store.fetch(dataset)
        click.echo(status(dataset))


@data.command(help="help.data_add")
@click.argument("places", nargs=-1, required=True, metavar="[NAME] PATH...")
def add(places: tuple[str, ...]) -> None:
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


@data.command(help="help.data_verify")
@click.argument("names", nargs=-1)
def verify(names: tuple[str, ...]) -> None:
    any_damage = False
    for dataset in chosen(names):
        click.echo(status(dataset))
        for path, cause in store.damage(dataset).items():
            click.echo("  " + text("data.damaged_file", path=path, cause=cause, name=dataset.name))
            any_damage = True
    raise SystemExit(int(any_damage))


@data.command(help="help.data_links")
@click.argument("names", nargs=-1)
def links(names: tuple[str, ...]) -> None:
    sizes = {mirror + file.name: file.size for one in chosen(names) for file in one.files for mirror in file.mirrors}
    any_fault = False
    for url, size in sizes.items():
        fault = link_fault(url, size)
        click.echo(f"{url}: {fault or text('install.fine')}")
        any_fault |= bool(fault)
    raise SystemExit(int(any_fault))
