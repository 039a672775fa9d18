"""`heurion check`."""

from typing import Any

import click

from heurion.cli import common
from heurion.cli.summary import summarize_check
from heurion.solving.check import audit


@click.command()
@click.argument("instance")
@click.argument("result", type=common.PATH)
@common.settings
@common.registry
def check(**arguments: Any) -> None:
    """Check a result against its instance.

    INSTANCE is a file or a built-in name, and RESULT a file from `--out`. Exits 1 if it is invalid.
    """
    print(summarize_check(audit(**arguments)))
