"""The `wilks` command."""

import io
import sys

import click

from wilks.grader import commands as grader
from wilks.verification import commands as verification


@click.group(commands=[*verification.COMMANDS, *grader.COMMANDS])
@click.version_option(package_name="wilks")
def main() -> None:
    """Check lecture notes on likelihood theory, and grade a class's code against them."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal without Greek still gets the verdict
