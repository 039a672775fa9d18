import networkx as nx
import numpy as np
import pytest
from support.graphs import optimum, plain_greedy, random_campaign, random_network, reach_sets

import heurion
from heurion.plugins.coverage import evaluator, populations, relaxation, selection, solver
from heurion.problems.kddsp import KdDSP


@pytest.fixture(autouse=True)
def brief_swaps(monkeypatch):
    monkeypatch.setattr(populations, "FIRST_EFFORT", 10_000)


def by_highs(network):
    from scipy.optimize import LinearConstraint, milp

    size = len(network.graph)
    reaches = np.zeros((size, size))
    for column, nodes in enumerate(reach_sets(network)):
        reaches[list(nodes), column] = 1
    costs, none = network.costs.ticks if network.costs else np.zeros(size), np.zeros(size)
    limits = np.block([[-reaches, np.eye(size)], [np.ones(size), none], [costs, none]])
    low, high = np.zeros(2 * size), np.ones(2 * size)
    low[network.forced], high[network.excluded] = 1, 0
    found = milp(
        np.append(none, -network.weights / network.typical_weight),
        integrality=np.repeat([1, 0], size),
        bounds=(low, high),
        constraints=LinearConstraint(limits, ub=[0] * size + [network.k, network.budget or 0]),
        options={"mip_rel_gap": 0},
    )
    return pytest.approx(-found.fun * network.typical_weight, rel=1e-7)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("make", [random_network, random_campaign])
def test_it_proves_the_optimum_of_brute_force(seed, make):
    network = make(seed)
    result = heurion.solve(network, iterations=50, threads=1)
    assert (result.objective, result.status) == (optimum(network), "optimal")


@pytest.mark.parametrize("seed", range(1, 7))
@pytest.mark.parametrize("make", [random_network, random_campaign])
def test_branching_alone_finds_and_proves_the_optimum(seed, make, monkeypatch):
    monkeypatch.setattr(populations.Populations, "step", lambda self: 10**9)
    monkeypatch.setattr(relaxation, "HEAT", 0)
    network = make(seed, nodes=70, k=10, d=1, degree=5)
    result = heurion.solve(network, iterations=500, threads=1 + seed % 2)
    assert (result.objective, result.status) == (by_highs(network), "optimal")


@pytest.mark.parametrize("make", [random_network, random_campaign])
def test_a_core_that_is_too_small_is_revised_until_the_proof_holds(make, monkeypatch):
    limits = {"FEW_ENTRIES": 0, "SAFELY_REACHED": 1, "FIRST_COLUMNS": 1, "COLUMNS_PER_PICK": 1}
    for name, value in limits.items():
        monkeypatch.setattr(selection, name, value)
    monkeypatch.setattr(evaluator, "QUICK_WORK", 0)
    monkeypatch.setattr(solver, "descend", lambda *_, **__: None)
    cores = 0
    for seed in range(25):
        network = make(seed, nodes=22 if make is random_network else 14, k=3)
        result = heurion.solve(network, iterations=200, threads=1)
        assert (result.objective, result.status) == (optimum(network), "optimal"), seed
        cores = max(cores, result.notes["cores"])
    assert cores > 2


@pytest.fixture(scope="module")
def hard():
    """Its bound stays far from any solution, so the populations get to work."""
    return random_network(1, nodes=500, k=50, d=1, degree=7)


def test_it_beats_greedy_and_repeats_with_a_seed(hard):
    first, second = (heurion.solve(hard, iterations=3, threads=1, seed=5) for _ in range(2))
    assert first.solution == second.solution
    assert (first.iterations, first.status) == (3, "feasible")
    assert first.bound > first.objective > KdDSP().check(hard, plain_greedy(hard))


def test_no_time_at_all_still_gives_the_greedy_solution(hard, monkeypatch):
    monkeypatch.setattr(solver, "GREEDY_SECONDS", 60)  # also on a busy machine
    assert heurion.solve(hard, time=0).solution["nodes"] == sorted(plain_greedy(hard))


def test_nodes_that_are_not_needed_are_not_picked():
    assert heurion.solve([(1, 2), (1, 3)], k=99).solution == {"nodes": [1]}


def test_money_is_not_spent_on_a_node_that_a_later_pick_makes_idle():
    costs = {"cost": {"hub": 10, "cheap": 1}}
    arcs = [("hub", "cheap"), ("hub", "a"), ("hub", "b"), ("cheap", "a")]
    result = heurion.solve(arcs, attributes=costs, budget=12)
    assert (result.solution, result.objectives["spend"]) == ({"nodes": ["hub"]}, 10)


def test_wide_reaches_on_a_grid_are_spread_out_when_greedy_has_no_time(monkeypatch):
    monkeypatch.setattr(evaluator, "QUICK_WORK", 0)
    monkeypatch.setattr(evaluator.ReachEvaluator, "least_seconds", lambda _: 1e9)
    result = heurion.solve(nx.grid_2d_graph(80, 80), k=8, d=10, iterations=2, time=1000)
    assert result.objective == 8 * 221


def advised(network, prior, folder, **budget):
    file = folder / "prior.csv"
    file.write_text("".join(f"{node},{value}\n" for node, value in enumerate(prior)))
    settings = {"advisor": {"name": "file", "path": file}}
    return heurion.solve(network, settings=settings, threads=1, **budget)


def test_an_adversarial_prior_loses_and_does_no_harm(hard, tmp_path):
    alone = heurion.solve(hard, iterations=4, threads=1)
    prior = 1 / (1 + hard.graph.successors.degrees) ** 3
    prior[alone.solution["nodes"]] = 0
    result = advised(hard, prior, tmp_path, iterations=4)
    assert result.objective >= alone.objective
    assert result.notes["winner"] == "unadvised"
    assert result.notes["populations"]["advised"] < result.notes["populations"]["unadvised"]


def test_a_prior_that_knows_the_answer_wins(hard, tmp_path, monkeypatch):
    known = heurion.solve(hard, iterations=15, threads=1)
    monkeypatch.setattr(populations, "FIRST_EFFORT", 0)
    monkeypatch.setattr(relaxation, "MOST_EFFORT", 0)
    prior = np.isin(np.arange(500), known.solution["nodes"]) * 1.0
    result = advised(hard, prior, tmp_path, iterations=1)
    assert (result.objective, result.notes["winner"]) == (known.objective, "advised")
