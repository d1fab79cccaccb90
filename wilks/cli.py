"""The `wilks` command."""

import io
import os
import sys

import click

from wilks.grader import commands as grader
from wilks.verification import commands as verification


@click.group(commands=[*verification.COMMANDS, *grader.COMMANDS])
@click.version_option(package_name="wilks")
def main() -> None:
    """Check lecture notes on likelihood theory, and grade a class's code against them."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write a file or a pipe in a code page without Greek. A terminal keeps its own encoding.
            chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="backslashreplace")
