from itertools import combinations

import numpy as np
import pytest
from support.graphs import optimum, plain_greedy, random_campaign, random_network, reach_sets

from heurion.plugins.coverage import evaluator, greedy
from heurion.plugins.coverage._graph_swaps import GraphSwaps
from heurion.plugins.coverage._knapsack import Knapsack
from heurion.plugins.coverage._lagrangian import Lagrangian
from heurion.plugins.coverage._matrix_swaps import MatrixSwaps
from heurion.plugins.coverage.cover import Cover, Duals
from heurion.plugins.coverage.evaluator import ReachEvaluator
from heurion.plugins.coverage.greedy import Greedy
from heurion.plugins.coverage.starts import quick_solutions
from heurion.problems.kddsp import Graph, KdDSP, Network
from heurion.problems.kddsp.graph import Adjacency, no_nodes
from heurion.problems.kddsp.network import Limits


def random_cover(seed, columns=12, rows=20, k=3, has_budget=False):
    rng = np.random.default_rng(seed)
    costs = rng.integers(1, 9, columns) * float(has_budget)
    matrix = rng.random((columns, rows)) < rng.uniform(0.1, 0.4)
    matrix[rng.integers(columns, size=rows), np.arange(rows)] = True
    offsets = np.append(0, matrix.sum(axis=1).cumsum()).astype(np.int32)
    return Cover(
        columns=Adjacency(offsets, np.nonzero(matrix)[1].astype(np.int32)),
        weights=rng.integers(1, 4, rows).astype(float),
        limits=Limits.of(k + has_budget * (seed % 2) * 9, 12.0 * has_budget, costs),
        unit=1.0,
        nodes=np.arange(columns, dtype=np.int32),
        taken=no_nodes(),
        secured=7,
        origin_rows=np.arange(rows, dtype=np.int32),
    )


def worth(cover, columns):
    rows = {row for column in columns for row in cover.columns[column]}
    return cover.secured + cover.weights[list(rows)].sum()


def best(cover):
    columns = range(len(cover.nodes))
    choices = (list(c) for count in range(cover.limits.k + 1) for c in combinations(columns, count))
    return max(worth(cover, choice) for choice in choices if cover.limits.allow(choice))


@pytest.mark.parametrize("seed", range(25))
def test_reductions_keep_the_optimum_and_the_worth_of_each_column(seed):
    cover = random_cover(seed)
    keep = np.arange(12) > 1
    narrower = cover.narrowed(keep, np.array([0], np.int32))
    assert best(narrower) == max(worth(cover, [0, *pair]) for pair in combinations(range(2, 12), 2))
    for column, node in enumerate(narrower.nodes):
        assert worth(narrower, [column]) == worth(cover, [0, node])
    rows = [tuple(narrower.rows[row]) for row in range(len(narrower.weights))]
    assert len(set(rows)) == len(rows)


def test_a_column_within_another_is_dropped():
    for seed in range(25):
        cover = random_cover(seed)
        sets = [set(cover.columns[column]) for column in range(12)]
        kept = cover.narrowed(np.ones(12, bool)).nodes
        assert not any(sets[a] <= sets[b] for a in kept for b in kept if a != b)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("has_budget", [False, True])
def test_the_bound_comes_down_to_that_of_the_linear_relaxation(seed, has_budget):
    from scipy.optimize import linprog

    cover = random_cover(seed, columns=30, rows=40, has_budget=has_budget)
    has = np.array([[row in cover.columns[column] for column in range(30)] for row in range(40)])
    limits = np.block(
        [[-1.0 * has, np.eye(40)], [np.ones(30), np.zeros(40)], [cover.limits.costs, np.zeros(40)]]
    )
    costs = np.append(np.zeros(30), -cover.weights)
    linear = (
        cover.secured
        - linprog(
            costs, limits, [0] * 40 + [cover.limits.k, cover.limits.budget], bounds=(0, 1)
        ).fun
    )
    relaxed = Lagrangian(cover, cover.weights / 2, None)
    relaxed.descend(linear - 3, 1000)
    assert linear - 1e-6 <= relaxed.bound <= linear + 0.5


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("has_budget", [False, True])
def test_swaps_reach_the_optimum_and_keep_count(seed, has_budget):
    cover = random_cover(seed, has_budget=has_budget)
    preferences, values = np.random.default_rng(seed).random(12) ** 4, []
    for rate in (0.3, 1, 2) if has_budget else (0,):
        swaps = MatrixSwaps(cover, Duals(rate), seed)
        for effort in (0, 30_000):
            value, columns = swaps.solve(preferences, effort, 0.6)
            assert (value, len(set(columns))) == (worth(cover, columns), len(columns))
            assert cover.limits.allow(columns)
            values.append(value)
    assert max(values) == best(cover)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("lazily", [False, True])
def test_greedy_picks_what_plain_greedy_does(seed, lazily, monkeypatch):
    if lazily:
        monkeypatch.setattr(evaluator, "QUICK_WORK", 0)
        monkeypatch.setattr(greedy, "SHORTLIST", 5)
    network = random_network(seed, nodes=150, k=12)
    assert Greedy(ReachEvaluator(network, lambda: False)).solve().tolist() == plain_greedy(network)


@pytest.mark.parametrize("looks", [0, 1, 3, 10])
def test_greedy_fills_the_solution_whenever_the_time_runs_out(looks, monkeypatch):
    monkeypatch.setattr(evaluator, "QUICK_WORK", 0)
    network, clock = random_network(15, nodes=150, k=12), iter([False] * looks)
    solution = Greedy(ReachEvaluator(network, lambda: next(clock, True))).solve()
    assert len(solution) == 12
    assert KdDSP().check(network, solution) > 0.7 * KdDSP().check(network, plain_greedy(network))


@pytest.mark.parametrize("seed", range(8))
def test_the_heaviest_nodes_are_weighed_exactly_and_none_too_lightly(seed, monkeypatch):
    monkeypatch.setattr(evaluator, "QUICK_WORK", 0)
    network = random_network(seed, nodes=300)
    weights = np.random.default_rng(seed).random(300).round(1 if seed % 2 else 0)
    exact = np.array([weights[list(nodes)].sum() for nodes in reach_sets(network)]) * network.free
    bounds = ReachEvaluator(network, lambda: False).heaviest(weights, 10, np.ones(300))
    assert (bounds >= exact - 1e-9).all()
    assert np.sort(bounds)[-10:] == pytest.approx(np.sort(exact)[-10:])


def test_the_knapsack_has_the_value_of_its_linear_program():
    from scipy.optimize import linprog

    for seed in range(10):
        rng = np.random.default_rng(seed)
        limits = Limits.of(int(rng.integers(1, 15)), 40.0, rng.integers(0, 45, 30).astype(float))
        knapsack, rows = Knapsack(limits), [np.ones(30), limits.costs]
        for prices in rng.integers(0, 20, (3, 30)).astype(float):  # it starts from the last rate
            usable = prices * (limits.costs <= 40)
            assert knapsack.best(prices) == pytest.approx(
                -linprog(-usable, rows, [limits.k, 40], bounds=(0, 1)).fun
            )


@pytest.mark.parametrize("make", [random_network, random_campaign])
def test_quick_solutions_are_valid_and_swaps_on_the_graph_improve_them(make):
    optimal = 0
    for seed in range(20):
        network = make(seed, nodes=11)
        for _, solution in quick_solutions(network, np.random.default_rng(seed)):
            start = KdDSP().check(network, solution)
        swaps = GraphSwaps(network, seed)
        swaps.add(solution[len(network.forced) :], 10**9)
        assert swaps.result()[0] == start
        swaps.improve(50_000, 0.5)
        value, nodes = swaps.result()
        assert start <= value == KdDSP().check(network, np.append(network.forced, nodes))
        optimal += value == optimum(network)
    assert optimal >= 18


@pytest.mark.parametrize("directed", [False, True])
def test_the_first_solution_tiles_a_shuffled_path(directed):
    order = np.random.default_rng(0).permutation(1100)
    graph = Graph.from_arcs(range(1100), order[:-1], order[1:], directed)
    network = Network(graph, 100 if directed else 101, 10 if directed else 5)
    _, solution = next(quick_solutions(network, np.random.default_rng(0)))
    assert KdDSP().check(network, solution) == 1100
