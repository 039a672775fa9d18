"""The `[evolve]` table."""

import attrs

from heurion.contracts import option


@attrs.frozen
class EvolveOptions:
    """Which rules to evolve, and how to judge them. `[budget] iterations` bounds each run."""

    slots: tuple[str, ...] = option((), "Evolved together; needed if the pipeline has several.")
    note: str = option("", "What else the model should know; it is added to every prompt.")
    evaluations: int = option(100, "How many distinct, valid candidates to evaluate.", low=1)
    train: int | tuple[str, ...] = option(
        16, "The instances that give the fitness: how many to generate, or patterns of files."
    )
    validation: int | tuple[str, ...] = option(32, "The instances that choose the winner.")
    test: int | tuple[str, ...] = option(64, "The instances on which the winner is reported.")
    variations: int = option(
        1, "Instances per file: the file itself, and random variations of it.", low=1, high=1000
    )
    repeats: int = option(1, "Runs on each instance, each with its own seed.", low=1, high=1000)
    finalists: int = option(5, "How many of the fittest candidates are validated.", low=1)
    racing: bool = option(True, "Drops clear losers after a quarter or half of the instances.")
    charge: float = option(
        0.001,
        "What each instruction beyond the starting rule's takes off the fitness, in %.",
        low=0,
    )
    patience: int = option(5, "Ends after this many generations in a row with nothing new.", low=1)
    seed: int = option(1, "Decides the instances, the runs and the evolver's choices.", low=0)
