"""The biased random-key genetic algorithm. It knows no particular problem."""

from heurion import Metaheuristic, hookimpl
from heurion.plugins.brkga.generations import Generations
from heurion.plugins.brkga.parameters import Parameters
from heurion.plugins.brkga.solvers import Brkga, Direct, DiverseBrkga

__all__ = ["Brkga", "Direct", "DiverseBrkga", "Generations", "Parameters"]


@hookimpl
def register_metaheuristics() -> list[type[Metaheuristic]]:
    """Registers the solvers that work through a decoder."""
    return [Brkga, DiverseBrkga, Direct]
