"""Neighbourhood search for shops: the NS4S paper's trajectory, and a memetic search built on it."""

from heurion import Metaheuristic, hookimpl
from heurion.plugins.shop_search.memetic import Memetic
from heurion.plugins.shop_search.ns4s import NS4S


@hookimpl
def register_metaheuristics() -> list[type[Metaheuristic]]:
    """Registers the solvers `memetic` and `ns4s`."""
    return [Memetic, NS4S]
