import networkx as nx
import numpy as np
import pytest
from support.graphs import (
    expected_values,
    feasible_choices,
    random_campaign,
    random_cascade,
    random_network,
)

import heurion
from heurion.errors import InputError
from heurion.plugins.coverage import samples
from heurion.plugins.coverage._sampler import Sampler
from heurion.plugins.coverage.samples import ReversedArcs
from heurion.problems.kddsp import checker


@pytest.fixture(autouse=True)
def brief_checks(monkeypatch):
    monkeypatch.setattr(checker, "MOST_RUNS", 20_000)
    monkeypatch.setattr(checker, "MOST_WORK", 2_000_000)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(("large", "thinning"), [(99, 1), (2, 4)])
def test_a_node_is_in_as_many_sets_as_it_is_expected_to_reach(seed, large, thinning):
    network = random_cascade(seed, random_campaign if seed > 6 else random_network)
    sampler = Sampler(ReversedArcs.of(network), seed)
    sizes, entries = sampler.draw(70_000, large, thinning)
    weights = np.repeat(np.where(sizes > large, thinning, 1), sizes)
    shares = (np.bincount(entries, weights, 7) + sampler.alone) / 70_000
    exact = np.array(expected_values(network, [[node] for node in range(7)]))
    assert shares == pytest.approx(exact / network.weights.sum(), abs=0.02)


@pytest.mark.parametrize("seed", range(14))
def test_it_finds_the_best_choice_and_bounds_it_without_calling_it_optimal(seed):
    network = random_cascade(seed, random_campaign if seed > 6 else random_network)
    result = heurion.solve(network, iterations=1, threads=1 + seed % 2)
    found, *all_values = expected_values(
        network, [result.solution["nodes"], *feasible_choices(network)]
    )
    assert 0.98 * max(all_values) <= found
    assert max(all_values) * (1 - 1e-9) <= result.bound <= 1.25 * max(all_values)
    assert result.status == "feasible"


def test_likely_arcs_beat_many_arcs():
    graph = nx.DiGraph()
    graph.add_edges_from([("ana", "bo"), ("ana", "cy"), ("ana", "di")], p=0.01)
    graph.add_edges_from([("ed", "bo"), ("ed", "cy")], p=0.9)
    result = heurion.solve(graph, k=1, probability="p", iterations=1)
    assert (result.solution, result.objective) == ({"nodes": ["ed"]}, pytest.approx(2.8, abs=0.02))
    assert result.estimate["low"] < result.objective < result.estimate["high"]
    with pytest.raises(InputError, match="does not apply to a cascade"):
        heurion.solve(graph, k=1, probability="p", settings={"advisor.name": "rule"})


def test_a_viral_graph_repeats_with_a_seed_and_ends_when_memory_is_full(monkeypatch):
    monkeypatch.setattr(samples, "MOST_ENTRIES", 400_000)
    graph = nx.barabasi_albert_graph(400, 4, seed=1)
    options = {"k": 20, "probability": 0.3, "iterations": 1000, "threads": 1}
    first, second = (heurion.solve(graph, **options) for _ in range(2))
    assert first.solution == second.solution
    assert first.iterations < 5
    hubs = sorted(graph, key=graph.degree)[-20:]
    assert first.objective > 1.02 * heurion.solve(graph, force=hubs, **options).objective
