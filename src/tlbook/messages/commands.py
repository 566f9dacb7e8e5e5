"""What every command shares: help from help.toml, the choice of language, and the exit status of an error."""

import io
import sys
from typing import Any

import click

from tlbook.messages import LANGUAGES, TlbookError, speak, text


def choose_language(context: click.Context, option: click.Parameter, language: str | None) -> None:
    if language:
        speak(language)


class Command(click.Command):
    """Its help and its options' are keys of help.toml, which are looked up once --lang has been read."""

    def __init__(self, name: str, **settings: Any) -> None:
        super().__init__(name, **settings)
        self.help = self.help or f"help.{name}"
        early: dict[str, Any] = {"callback": choose_language, "expose_value": False, "is_eager": True}
        self.params.append(click.Option(["--lang"], type=click.Choice(LANGUAGES), help="help.lang", **early))

    def get_help(self, ctx: click.Context) -> str:
        subcommands = getattr(self, "commands", {}).values()
        for part in (self, *subcommands, *self.params):
            if (key := getattr(part, "help", None) or "").startswith("help."):
                vars(part).update(help=text(key))
        for command in subcommands:  # click would cut Chinese at spaces
            command.short_help = command.help.partition("。")[0] if "。" in command.help else None
        return super().get_help(ctx)

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # a Windows pipe may not take Chinese
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except TlbookError as error:
            click.echo(f"tlbook: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:  # click would exit with 1, which for `diff` means "different"
            ctx.exit(130)


class Group(Command, click.Group):
    command_class = Command


json_option = click.option("--json", "as_json", is_flag=True, help="help.json")
