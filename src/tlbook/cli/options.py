"""Options that several commands share."""

import os

import click

from tlbook.messages import LANGUAGES


def choose_language(context: click.Context, option: click.Parameter, language: str | None) -> None:
    if language:
        os.environ["TLBOOK_LANG"] = language  # child processes speak it too


language_option = click.option(
    "--lang",
    type=click.Choice(LANGUAGES),
    callback=choose_language,
    expose_value=False,
    is_eager=True,
    help="Language of messages (default: the system's).",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
set_option = click.option(
    "--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Replace a top-level parameter."
)
