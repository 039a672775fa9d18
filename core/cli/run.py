"""`heurion run`."""

from typing import Any

import click

import heurion
from heurion.cli import common


@common.folder_command
def run(**arguments: Any) -> None:
    """Run every instance x variant x seed of a pipeline.

    PIPELINE is a TOML file with problem.instances. DIR/results.csv gets one row per run.
    """
    from heurion.cli.run_output import Console, summary

    with Console() as console:
        experiment = heurion.run(**arguments, watcher=console)
    print(summary(experiment, len(console.awaited)))
    click.get_current_context().exit(1 if experiment.failures or console.awaited else 0)
