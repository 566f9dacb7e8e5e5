"""Puts help.zh.toml in the place of the commands' English help."""

import functools
import tomllib
from collections.abc import Iterator
from pathlib import Path

import click

from tlbook.messages import language


def with_subcommands(command: click.Command, name: str = "main") -> Iterator[tuple[str, click.Command]]:
    yield name, command
    for subname, subcommand in getattr(command, "commands", {}).items():
        yield from with_subcommands(subcommand, f"{name} {subname}".removeprefix("main "))


def translate(main: click.Command) -> None:
    chinese = tomllib.loads(Path(__file__).with_name("help.zh.toml").read_text(encoding="utf-8"))
    for name, command in with_subcommands(main):
        command.help = chinese["commands"][name]
        command.short_help = command.help.partition("。")[0]  # click would cut at spaces
        for option in command.params:
            if isinstance(option, click.Option) and option.help:
                option.help = chinese["options"][option.opts[0]]


def help_text(command: click.Command, context: click.Context) -> str:
    if language() == "zh":
        translate(context.find_root().command)
    return click.Command.get_help(command, context)


def install(main: click.Command) -> None:
    for _, command in with_subcommands(main):
        vars(command).update(get_help=functools.partial(help_text, command))
