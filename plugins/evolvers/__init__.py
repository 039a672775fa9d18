"""The built-in evolvers."""

from heurion import HeuristicEvolver, hookimpl
from heurion.plugins.evolvers.options import EoH, Mutation, Sampling, VeEvo


@hookimpl
def register_evolvers() -> list[type[HeuristicEvolver]]:
    """Offers VeEvo, EoH and the two controls."""
    return [VeEvo, EoH, Sampling, Mutation]
