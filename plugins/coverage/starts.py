"""Solutions that take only a few passes over the arcs, however large k and d are."""

from collections.abc import Iterator

import numpy as np

from heurion.plugins.coverage._tiling import forest, tile
from heurion.problems.kddsp.graph import Nodes, Weights
from heurion.problems.kddsp.network import Network


def quick_solutions(network: Network, rng: np.random.Generator) -> Iterator[tuple[str, Nodes]]:
    """Yields solutions with their names: two that are spread out, and two that anyone would try.

    The first takes the deepest node of a breadth-first forest that is not reached, and picks its
    ancestor d arcs up. On a tree, that reaches all nodes with the fewest picks. The second takes
    the nodes by degree, and skips those that are reached.
    """
    arcs, nodes = network.graph.successors, np.arange(len(network.graph), dtype=np.int32)
    by_degree = ranked(network, arcs.sums(network.weights) + network.weights)
    is_source = network.graph.predecessors.degrees[by_degree] == 0
    roots = np.concatenate([by_degree[is_source], by_degree[~is_source]])
    discovered, parents = forest(arcs.offsets, arcs.targets, roots)
    for order, above in (discovered[::-1].copy(), parents), (by_degree, nodes):
        gains = tile(network, order, above)
        yield "tiling", network.completed(ranked(network, gains)[: np.count_nonzero(gains)])
    yield "degree", network.completed(by_degree)
    yield "random", network.completed(rng.permutation(nodes))


def ranked(network: Network, gains: Weights) -> Nodes:
    """Returns the nodes from the highest gain for their size down."""
    return np.argsort(-gains / network.limits.sizes, kind="stable").astype(np.int32)
