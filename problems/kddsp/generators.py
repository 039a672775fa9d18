"""Random graphs."""

import numpy as np
from numpy.typing import NDArray

from heurion.problems.kddsp.graph import Graph, Weights

Places = int | NDArray[np.intp]


def uniform_graph(rng: np.random.Generator, nodes: int, probability: float) -> Graph:
    """The directed G(n, p) of Erdős and Rényi."""
    present = rng.random((nodes, nodes)) < probability
    np.fill_diagonal(present, False)
    tails, heads = np.nonzero(present)
    return Graph.from_arcs(range(nodes), tails, heads)


def social_graph(rng: np.random.Generator, nodes: int, degree: float | None = None) -> Graph:
    """A graph with what makes real networks hard for a ranking of nodes.

    Degrees have heavy tails (Chung and Lu), hubs share their communities' members, some nodes have
    no arc into them, and a fringe lies in small components. How much of each varies by graph.
    """
    main = nodes - int(nodes * rng.uniform(0, 0.15))
    arcs = int(main * (degree or np.exp(rng.uniform(np.log(2.5), np.log(14)))))
    activity = (rng.permutation(main) + 2.0) ** -rng.uniform(0.55, 0.95)
    appeal = activity ** rng.uniform(0.5, 1) * rng.lognormal(0, 0.7, main)
    appeal[1:][rng.random(main - 1) < rng.choice([0.0, 0.1, 0.3, 0.6])] = 0
    # Every node gets an arc, as in a graph that is read from an edge list.
    tails = np.concatenate([np.arange(main), _draw(rng, activity, 0, main, max(arcs - main, 0))])

    size = max(2, int(main / rng.uniform(4, 40)))
    local = rng.random(len(tails)) < rng.uniform(0.2, 0.8)
    first = np.where(local, tails // size * size, 0)
    last = np.where(local, np.minimum(first + size, main), main)
    heads = _draw(rng, appeal, first, last, len(tails))

    mutual = (rng.random(len(tails)) < rng.choice([0.0, 0.3, 0.8])) & (appeal[tails] > 0)
    fringe = np.arange(main, nodes)
    leaders = np.maximum.accumulate(np.where(rng.random(len(fringe)) < 0.3, fringe, main))
    parents = rng.integers(leaders, np.maximum(fringe, leaders + 1))
    mirrored = heads[mutual], tails[mutual]
    tails, heads = np.hstack([(tails, heads), mirrored, (parents, fringe)])
    names, proper = rng.permutation(nodes), tails != heads
    return Graph.from_arcs(range(nodes), names[tails[proper]], names[heads[proper]])


def _draw(
    rng: np.random.Generator, weights: Weights, first: Places, last: Places, count: int
) -> NDArray[np.intp]:
    """Nodes from `first` up to `last`, in proportion to their weights."""
    below = np.concatenate([[0], weights.cumsum()])
    spots = rng.uniform(below[first], below[last], count)
    return np.minimum(np.searchsorted(below, spots, side="right"), len(weights)) - 1
