"""`heurion solve`."""

import json
from typing import Any

import click

import heurion
from heurion.cli import common
from heurion.cli.common import PATH
from heurion.cli.progress import live_progress

LISTED = 20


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
    status = 0
    try:
        with live_progress() as watch:
            result = heurion.solve(**arguments, watch=watch)
    except heurion.Interrupted as interrupt:
        result, status = interrupt.result, 130
    print(summary(result))
    click.get_current_context().exit(status)


def summary(result: heurion.Result) -> str:
    lines = {
        "instance": f"{result.instance['name']} ({result.problem}) {result.instance['summary']}",
        "objective": result.objective,
        "bound": result.bound,
        "status": result.status,
        "seconds": result.seconds,
    }
    if isinstance(result.solution, dict):  # a list of names is the answer itself
        for key, items in result.solution.items():
            if isinstance(items, list) and items and not isinstance(items[0], dict):
                shown = json.dumps(items[:LISTED], ensure_ascii=False, default=str)[1:-1]
                more = f", and {len(items) - LISTED} more (--out saves all)"
                lines[key] = shown + more * (len(items) > LISTED)
    return "\n".join(
        f"{key:10} {value}".rstrip() for key, value in lines.items() if value is not None
    )
