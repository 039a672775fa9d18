"""`heurion run`."""

from typing import Any

import click

import heurion
from heurion.cli import common
from heurion.pipeline import Settings


@common.folder_command
def run(**arguments: Any) -> None:
    """Run every instance x variant x seed of a pipeline.

    PIPELINE is a TOML file with problem.instances. DIR/results.csv gets one row per run.
    With an [evolve] table in place of the instances, each run is a whole evolution.
    """
    from heurion.batch.design import compares_evolutions
    from heurion.cli.run_output import Console, summary

    function = heurion.run
    if compares_evolutions(Settings.gather(arguments["pipeline"], arguments["settings"])):
        from heurion.evolution import compare as function
    with Console() as console:
        experiment = function(**arguments, watcher=console)
    print(summary(experiment, len(console.awaited)))
    click.get_current_context().exit(1 if experiment.failures or console.awaited else 0)
