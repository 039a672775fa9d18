"""`heurion report`."""

from pathlib import Path

import click

import heurion
from heurion.cli.common import PATH
from heurion.io import printable


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
def report(folder: Path) -> None:
    """Report on a folder of `run` or `evolve`.

    Writes DIR/report.html, and its tables as CSV, Markdown and LaTeX in DIR/tables.
    """
    print(printable(heurion.report(folder)))
