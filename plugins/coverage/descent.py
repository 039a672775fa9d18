"""Improves a solution by swaps on the graph itself."""

from collections.abc import Callable

import numpy as np

from heurion.contracts import Search
from heurion.plugins.coverage._graph_swaps import GraphSwaps
from heurion.plugins.coverage.incumbent import Incumbent
from heurion.problems.kddsp.graph import Nodes
from heurion.problems.kddsp.network import Network

WORK_PER_SLICE = 10_000_000
"""About 20 ms."""
LEAST_GAIN = 2e-4
"""The swaps give way to a core once a slice gains less than this share of the value."""
HEAT = 3
"""At the start of the budget, for swaps that go on to its end. Others accept no loss."""
PRUNING_WORK = 100_000_000
"""The most that is spent on finding nodes that add nothing, after the search has ended."""


def descend(search: Search, incumbent: Incumbent, to_the_end: bool) -> None:
    """Swaps until the search is done or, unless `to_the_end`, until that gains little."""
    network, seed = search.instance, int(search.rng.integers(2**63))
    swaps = _loaded(network, search.solution, seed, lambda _: search.done)
    while swaps and not search.done:
        before = incumbent.value
        swaps.improve(WORK_PER_SLICE, HEAT * (1 - search.progress) if to_the_end else 0)
        value, nodes = swaps.result()
        incumbent.accept(value, np.concatenate([network.forced, nodes]), "swaps")
        if to_the_end:
            search.spend()
        elif value - before <= LEAST_GAIN * before:
            return


def without_idle_nodes(network: Network, solution: Nodes) -> Nodes:
    """Returns the solution without the nodes that add nothing, if those are quick to find."""
    if not (swaps := _loaded(network, solution, 0, lambda work: work > PRUNING_WORK)):
        return solution
    swaps.drop_idle()
    return np.concatenate([network.forced, swaps.result()[1]])


def _loaded(
    network: Network, solution: Nodes, seed: int, gives_up: Callable[[int], bool]
) -> GraphSwaps | None:
    swaps, nodes = GraphSwaps(network, seed), solution[network.free[solution]].astype(np.int32)
    while len(nodes):
        if gives_up(swaps.work):
            return None
        nodes = nodes[swaps.add(nodes, WORK_PER_SLICE) :]
    return swaps
