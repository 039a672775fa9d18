import networkx as nx
import numpy as np
import pytest

from heurion.problems.shop.precedence import Precedence


def random_arcs(rng, count=9):
    earlier, later = rng.permutation(count)[
        np.argwhere(np.triu(rng.random((count, count)) < 0.3, 1)).T
    ]
    return Precedence(count, earlier, later, rng.integers(0, 4, len(earlier)))


@pytest.mark.parametrize("seed", range(20))
def test_a_repaired_order_respects_the_arcs_and_is_then_left_alone(seed):
    rng = np.random.default_rng(seed)
    arcs = random_arcs(rng)
    order = arcs.repair(rng.permutation(9))
    position = np.argsort(order)
    assert sorted(order) == list(range(9))
    assert (position[arcs.earlier] < position[arcs.later]).all()
    assert arcs.repair(order).tolist() == order.tolist()


@pytest.mark.parametrize("seed", range(20))
def test_heads_and_tails_are_longest_paths(seed):
    rng = np.random.default_rng(seed)
    arcs, duration, least = random_arcs(rng), rng.integers(0, 9, 9), rng.integers(0, 9, 9)
    head, tail = least.copy(), least.copy()
    for _ in range(9):
        for one, other, lag in zip(arcs.earlier, arcs.later, arcs.lag, strict=True):
            head[other] = max(head[other], head[one] + duration[one] + lag)
            tail[one] = max(tail[one], tail[other] + duration[other] + lag)
    assert arcs.heads(duration, least).tolist() == head.tolist()
    assert arcs.tails(duration, least).tolist() == tail.tolist()


@pytest.mark.parametrize("seed", range(20))
def test_a_cycle_is_found_if_there_is_one(seed):
    earlier, later = np.random.default_rng(seed).integers(0, 9, (2, 8))
    graph = nx.DiGraph(zip(earlier.tolist(), later.tolist(), strict=True))
    cycle = Precedence(9, earlier, later, np.zeros(8)).cycle()
    assert bool(cycle) != nx.is_directed_acyclic_graph(graph)
    assert all(graph.has_edge(cycle[i - 1], cycle[i]) for i in range(len(cycle)))
