"""The `tlbook` command. A command imports what it needs when it is called, so the light ones start fast."""

import click

from tlbook.cli import data, diff, doctor, errata, init, listings, show, upstream
from tlbook.messages.commands import Group
from tlbook.runner.command import run

COMMANDS = [
    listings.list_listings,
    show.show,
    run,
    diff.diff,
    errata.errata,
    upstream.upstream,
    data.data,
    doctor.doctor,
    init.init,
]
main = click.version_option(package_name="tlbook", help="help.version")(Group("main", commands=COMMANDS))
