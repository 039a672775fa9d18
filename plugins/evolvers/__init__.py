"""The built-in evolvers."""

from heurion import HeuristicEvolver, hookimpl
from heurion.plugins.evolvers.options import VeEvo


@hookimpl
def register_evolvers() -> list[type[HeuristicEvolver]]:
    return [VeEvo]
