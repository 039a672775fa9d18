"""What any evolver needs: instances, fair measurements, a folder to resume from, and a verdict."""

from heurion.evolution.evolve import evolve
from heurion.evolution.history import Candidate, Evolution, Suggestion
from heurion.evolution.laboratory import Answer, Laboratory
from heurion.evolution.options import EvolveOptions

__all__ = [
    "Answer",
    "Candidate",
    "Evolution",
    "EvolveOptions",
    "Laboratory",
    "Suggestion",
    "evolve",
]
