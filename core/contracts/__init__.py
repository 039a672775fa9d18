"""The six kinds of plugin. Each is a frozen attrs class whose fields are its options."""

from heurion.contracts.advisor import Advice, Consultation, LLMAdvisor
from heurion.contracts.assignment import AssignmentProblem
from heurion.contracts.backend import LLMBackend, Reply, Request
from heurion.contracts.capabilities import Match
from heurion.contracts.decoder import BatchDecoder, CompiledDecoder, Decoder, Kernel
from heurion.contracts.evolver import HeuristicEvolver
from heurion.contracts.learning import Features, ScoreSlot
from heurion.contracts.metaheuristic import Metaheuristic
from heurion.contracts.objective import Estimate, Levels, Objective, levels_of
from heurion.contracts.permutation import PermutationProblem
from heurion.contracts.plugin import Plugin, option
from heurion.contracts.problem import Problem
from heurion.contracts.search import Search
from heurion.contracts.subset import SubsetProblem

__all__ = [
    "Advice",
    "AssignmentProblem",
    "BatchDecoder",
    "CompiledDecoder",
    "Consultation",
    "Decoder",
    "Estimate",
    "Features",
    "HeuristicEvolver",
    "Kernel",
    "LLMAdvisor",
    "LLMBackend",
    "Levels",
    "Match",
    "Metaheuristic",
    "Objective",
    "PermutationProblem",
    "Plugin",
    "Problem",
    "Reply",
    "Request",
    "ScoreSlot",
    "Search",
    "SubsetProblem",
    "levels_of",
    "option",
]
