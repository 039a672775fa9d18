"""What any evolver needs: instances, fair measurements, a folder to resume from, and a verdict."""

from heurion.evolution.comparing import compare
from heurion.evolution.evolve import evolve
from heurion.evolution.history import Candidate, Evolution, Suggestion
from heurion.evolution.laboratory import Answer, Laboratory
from heurion.evolution.options import EvolveOptions
from heurion.evolution.own_solver import evolve_rule

__all__ = [
    "Answer",
    "Candidate",
    "Evolution",
    "EvolveOptions",
    "Laboratory",
    "Suggestion",
    "compare",
    "evolve",
    "evolve_rule",
]
