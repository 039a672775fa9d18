"""Scores a solution from the definition, with none of the search's code."""

import numpy as np
from numpy.typing import ArrayLike

from heurion.contracts import Estimate
from heurion.errors import InvalidSolution
from heurion.problems.kddsp._simulation import Simulation, hops
from heurion.problems.kddsp.graph import Nodes, Weights
from heurion.problems.kddsp.network import Network

FEWEST_RUNS, MOST_RUNS = 32, 200_000
LEAST_WORK, MOST_WORK = 10_000_000, 100_000_000
"""Coins tossed for one estimate. Between the two, it ends once the interval is narrow."""
NARROW = 0.001


def check(network: Network, solution: ArrayLike) -> float:
    """Returns the value influenced (Eq. 2), or for a cascade an `Estimate` of its expectation."""
    nodes, labels = np.asarray(solution), network.graph.labels
    if nodes.ndim != 1 or (nodes.size and nodes.dtype.kind not in "iu"):
        raise InvalidSolution("a solution is a list of nodes")
    if len(nodes) > network.k:
        raise InvalidSolution(f"{len(nodes)} nodes are picked, but k is {network.k}")
    picked: set[int] = set()
    for node in nodes.tolist():
        if not 0 <= node < len(labels):
            raise InvalidSolution(f"there is no node number {node}")
        if node in picked:
            raise InvalidSolution(f"node {labels[node]!r} is picked twice")
        picked.add(node)
    if missing := set(network.forced.tolist()) - picked:
        raise InvalidSolution(f"node {labels[min(missing)]!r} is forced, but not picked")
    if barred := set(network.excluded.tolist()) & picked:
        raise InvalidSolution(f"node {labels[min(barred)]!r} is excluded, but picked")
    nodes = np.array(sorted(picked), np.int32)
    costs, budget = network.costs, network.budget
    if costs and budget is not None and (spent := costs.ticks[nodes].sum()) > budget:
        raise InvalidSolution(f"the nodes cost {costs.shown(spent):.12g}, which is over the budget")
    if not network.is_cascade:
        return int(network.weights[hops(network, nodes) >= 0].sum())
    totals = simulate(network, nodes)
    mean, margin = float(totals.mean()), _margin(totals)
    return Estimate(mean, max(mean - margin, 0), min(mean + margin, network.weights.sum()))


def simulate(network: Network, nodes: Nodes) -> Weights:
    """Returns the value that each of many cascades reaches. The same input gives the same runs."""
    simulation = Simulation(network)
    totals = simulation.run(nodes, 0, FEWEST_RUNS)[0]
    while len(totals) < MOST_RUNS and simulation.work < MOST_WORK:
        if simulation.work > LEAST_WORK and _margin(totals) <= NARROW * totals.mean():
            break
        totals = np.append(totals, simulation.run(nodes, len(totals), len(totals) // 4)[0])
    return totals


def _margin(totals: Weights) -> float:
    """Half the width of the 95% interval. The factor is Student's, to within 0.01."""
    return float((1.96 + 2.5 / len(totals)) * totals.std(ddof=1) / len(totals) ** 0.5)
