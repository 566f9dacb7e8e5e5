"""Puts help.zh.toml in the place of the commands' English help."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

import click

from tlbook.messages import language


def with_subcommands(command: click.Command, name: str = "main") -> Iterator[tuple[str, click.Command]]:
    yield name, command
    for subname, subcommand in getattr(command, "commands", {}).items():
        yield from with_subcommands(subcommand, f"{name} {subname}".removeprefix("main "))


def show_help(context: click.Context, option: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        if language() == "zh":
            translate(context.find_root().command)
        click.echo(context.get_help())
        context.exit()


def install(main: click.Command) -> None:
    """Not eager, so that a --lang after it counts too."""
    for _, command in with_subcommands(main):
        click.help_option(callback=show_help, is_eager=False)(command)


def translate(main: click.Command) -> None:
    chinese = tomllib.loads(Path(__file__).with_name("help.zh.toml").read_text(encoding="utf-8"))
    for name, command in with_subcommands(main):
        command.help = chinese["commands"][name]
        command.short_help = command.help.partition("。")[0]  # click would cut at spaces
        for option in command.params:
            if isinstance(option, click.Option) and option.help:
                option.help = chinese["options"][option.opts[0]]
