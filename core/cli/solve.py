"""`heurion solve`."""

from contextlib import suppress
from typing import Any

import click

import heurion
from heurion.cli import common
from heurion.cli.common import PATH
from heurion.cli.progress import live_progress
from heurion.cli.summary import summarize_result


@click.command()
@click.argument("instance")
@click.option("--problem", metavar="NAME", help="Needed where the file is ambiguous.")
@click.option("--pipeline", type=PATH, metavar="FILE", help="A TOML pipeline.")
@click.option("--time", type=float, metavar="SECONDS", help="The time limit; 10 by default.")
@click.option(
    "--iterations", type=int, metavar="N", help="A limit on work; alone, it removes the clock."
)
@click.option("--seed", default=1, metavar="N", show_default=True, help="The random seed.")
@click.option("--threads", type=int, metavar="N", help="Defaults to the cores available.")
@common.settings
@click.option("--start", type=PATH, metavar="RESULT", help="An earlier result to continue from.")
@click.option(
    "--out", type=PATH, metavar="FILE", help="The result as .json, or a table as .csv or .xlsx."
)
@click.option("--plot", type=PATH, metavar="FILE", help="A chart: .html, .svg, .png or .pdf.")
@common.registry
def solve(**arguments: Any) -> None:
    """Solve one instance.

    INSTANCE is a file, or a built-in name such as ta01.
    """
    try:
        with live_progress() as watch:
            result = heurion.solve(**arguments, watch=watch)
    except (heurion.Interrupted, heurion.OutputError) as error:
        with suppress(OSError):  # after a hangup there is no terminal
            print(summarize_result(error.result), flush=True)
        raise
    print(summarize_result(result))
