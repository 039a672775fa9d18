"""The default solver for k-dDSP."""

from heurion.pipeline.hooks import hookimpl
from heurion.plugins.coverage.solver import Coverage


@hookimpl
def register_metaheuristics() -> list[type[Coverage]]:
    """Offers the solver `coverage`."""
    return [Coverage]
