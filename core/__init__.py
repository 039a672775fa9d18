"""Fast metaheuristics that language models advise and improve."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from heurion.contracts import (
    Advice,
    AssignmentProblem,
    BatchDecoder,
    CompiledDecoder,
    Consultation,
    Decoder,
    Estimate,
    HeuristicEvolver,
    LLMAdvisor,
    LLMBackend,
    Match,
    Metaheuristic,
    PermutationProblem,
    Problem,
    Reply,
    Request,
    ScoreSlot,
    Search,
    SubsetProblem,
    option,
)
from heurion.errors import HeurionError, InputError, InvalidSolution
from heurion.io import Source
from heurion.pipeline import Registry
from heurion.pipeline.catalog import list_plugins
from heurion.pipeline.hooks import hookimpl
from heurion.rules import Output, Rule, Slot
from heurion.solving.check import check
from heurion.solving.outputs import OutputError
from heurion.solving.result import Result
from heurion.solving.runner import Interrupted
from heurion.solving.solve import solve

if TYPE_CHECKING:  # slow to import, and so imported on first use
    from heurion.evolution.evolve import evolve
    from heurion.evolution.own_solver import evolve_rule
    from heurion.experiments import run
    from heurion.reports import report

__all__ = [
    "Advice",
    "AssignmentProblem",
    "BatchDecoder",
    "CompiledDecoder",
    "Consultation",
    "Decoder",
    "Estimate",
    "HeurionError",
    "HeuristicEvolver",
    "InputError",
    "Interrupted",
    "InvalidSolution",
    "LLMAdvisor",
    "LLMBackend",
    "Match",
    "Metaheuristic",
    "Output",
    "OutputError",
    "PermutationProblem",
    "Problem",
    "Registry",
    "Reply",
    "Request",
    "Result",
    "Rule",
    "ScoreSlot",
    "Search",
    "Slot",
    "Source",
    "SubsetProblem",
    "check",
    "evolve",
    "evolve_rule",
    "hookimpl",
    "list_plugins",
    "option",
    "report",
    "run",
    "solve",
]

_IMPORTED_ON_USE = {
    "run": "experiments",
    "report": "reports",
    "evolve": "evolution",
    "evolve_rule": "evolution",
}


def __getattr__(name: str) -> Any:
    if name not in _IMPORTED_ON_USE:
        raise AttributeError(f"module 'heurion' has no attribute {name!r}")
    return getattr(import_module(f"heurion.{_IMPORTED_ON_USE[name]}"), name)
