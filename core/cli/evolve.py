"""`heurion evolve`."""

from typing import Any

import heurion
from heurion.cli import common


@common.folder_command
def evolve(**arguments: Any) -> None:
    """Evolve rules for a solver with a language model.

    PIPELINE is a TOML file with an [llm] table. The winner is DIR/best.py.
    """
    from heurion.cli.evolve_output import live_progress, summary

    with live_progress() as watch:
        evolution = heurion.evolve(**arguments, watch=watch)
    print(summary(evolution, arguments["out"]))
