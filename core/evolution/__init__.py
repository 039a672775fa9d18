"""What any evolver needs: instances, fair measurements, a folder to resume from, and a verdict."""

from heurion.evolution.comparing import compare as compare
from heurion.evolution.evolve import evolve as evolve
from heurion.evolution.history import Candidate as Candidate
from heurion.evolution.history import Evolution as Evolution
from heurion.evolution.history import Suggestion as Suggestion
from heurion.evolution.history import distinct as distinct
from heurion.evolution.history import fitness_of as fitness_of
from heurion.evolution.laboratory import Answer as Answer
from heurion.evolution.laboratory import Laboratory as Laboratory
from heurion.evolution.options import EvolveOptions as EvolveOptions
from heurion.evolution.own_solver import evolve_rule as evolve_rule
