"""Instances x variants x grid values x seeds, from one pipeline file into one folder."""

from heurion.batch.records import Experiment, Failure, Run
from heurion.batch.watcher import Watcher
from heurion.experiments.running import run

__all__ = ["Experiment", "Failure", "Run", "Watcher", "run"]
