"""Small k-dDSP instances, and their answers from the definition."""

from itertools import combinations, product

import attrs
import networkx as nx
import numpy as np

from heurion.problems.kddsp import Graph, Network
from heurion.problems.kddsp.network import Amounts


def random_network(seed, nodes=14, k=None, d=None, degree=None):
    """Some have forced and excluded nodes, self-loops, or no direction."""
    rng = np.random.default_rng(seed)
    tails, heads = rng.integers(nodes, size=(2, int(nodes * (degree or rng.uniform(0.5, 2.5)))))
    graph = Graph.from_arcs(range(nodes), tails, heads, directed=seed % 4 > 0)
    order = rng.permutation(nodes).astype(np.int32)
    forced, excluded = order[: seed % 3 == 0], order[1 : 1 + 2 * (seed % 5 == 0)]
    return Network(
        graph, k or int(rng.integers(1, 5)), d or int(rng.integers(1, 4)), forced, excluded
    )


def random_campaign(seed, nodes=12, k=None, **shape):
    """Has costs, a budget and values, some of which are 0. In half of them k binds too."""
    network, rng = random_network(seed, nodes, **shape), np.random.default_rng([seed, 1])
    costs = rng.integers(seed % 7 > 0, rng.choice([4, 30]), nodes).astype(float)
    values = rng.integers(0, rng.choice([3, 50, 10**9]), nodes).astype(float)
    budget = costs[network.forced].sum() + round(costs.mean() * (k or rng.uniform(1, 4)))
    most = (k or network.k + 1) if seed % 2 else nodes - len(network.excluded)
    return attrs.evolve(
        network, k=most, costs=Amounts(costs), values=Amounts(values), budget=budget
    )


def random_cascade(seed, make=random_network):
    """Has so few arcs that all their outcomes can be listed."""
    network, rng = make(seed, nodes=7, degree=1.3 if seed % 4 else 0.7), np.random.default_rng(seed)
    chances = rng.choice([0, 0.1, 0.5, 0.8, 1], network.graph.arcs if seed % 2 else 1)
    graph = attrs.evolve(network.graph, probabilities=np.resize(chances, network.graph.arcs))
    return attrs.evolve(network, graph=graph, d=network.d if seed % 3 else 99)


def expected_values(network, choices):
    """The exact expectation for each choice of nodes, over all outcomes of the arcs."""
    arcs, chances, size = network.graph.successors, network.graph.probabilities, len(network.graph)
    live = np.array(list(product([0, 1], repeat=len(chances))))
    steps = np.tile(np.eye(size), (len(live), 1, 1))
    steps[:, arcs.sources, arcs.targets] += live
    reaches = np.linalg.matrix_power(steps, min(network.d, size)) > 0
    odds = np.where(live, chances, 1 - chances).prod(axis=1)
    return [odds @ reaches[:, list(choice)].any(axis=1) @ network.weights for choice in choices]


def feasible_choices(network):
    free, costs = np.flatnonzero(network.free), network.costs
    for count in range(min(network.k - len(network.forced), len(free)) + 1):
        for more in combinations(free, count):
            choice = [*network.forced, *more]
            if network.budget is None or costs.ticks[choice].sum() <= network.budget:
                yield choice


def as_networkx(graph):
    return nx.DiGraph({node: graph.successors[node].tolist() for node in range(len(graph))})


def reach_sets(network):
    graph = as_networkx(network.graph)
    return [
        set(nx.single_source_shortest_path_length(graph, node, network.d))
        for node in range(len(graph))
    ]


def optimum(network):
    sets = reach_sets(network)
    reached = (set().union(*(sets[node] for node in nodes)) for nodes in feasible_choices(network))
    return max(network.weights[list(nodes)].sum() for nodes in reached)


def plain_greedy(network):
    sets, picked = reach_sets(network), network.forced.tolist()
    reached = set().union(*(sets[node] for node in picked))
    free = np.flatnonzero(network.free).tolist()
    while len(picked) < network.k and len(reached) < len(sets):
        picked.append(max(free, key=lambda node: len(sets[node] - reached)))
        if sets[picked[-1]] <= reached:
            return picked[:-1]
        free.remove(picked[-1])
        reached |= sets[picked[-1]]
    return picked
