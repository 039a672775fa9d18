"""Exact search for shops by OR-Tools' CP-SAT: a solver, and proofs for the default search.

OR-Tools is slow to import, so only `exact` and the modules that it uses import it.
"""

from heurion import Metaheuristic, hookimpl
from heurion.plugins.cpsat.prover import Prover
from heurion.plugins.cpsat.solver import CpSat

__all__ = ["CpSat", "Prover"]


@hookimpl
def register_metaheuristics() -> list[type[Metaheuristic]]:
    """Registers the solver `cpsat`."""
    return [CpSat]
