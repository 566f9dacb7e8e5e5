"""The `tlbook` command. A command imports what it needs when it is called, so the light ones start fast."""

import io
import sys
from typing import Any

import click

from tlbook.cli import chinese_help, data, diff, doctor, errata, init, listings, run, upstream
from tlbook.cli.options import language_option
from tlbook.messages import TlbookError


class Commands(click.Group):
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


COMMANDS = [
    listings.list_listings,
    run.run,
    diff.diff,
    errata.errata,
    upstream.upstream,
    data.data,
    doctor.doctor,
    init.init,
]


@click.group(cls=Commands, commands=COMMANDS)
@click.version_option(package_name="tlbook")
@language_option
def main() -> None:
    """The code companion to 《深度学习：一起玩转TensorLayer》. Try: tlbook run ch05/word2vec --quick"""


chinese_help.install(main)
