import networkx as nx
import numpy as np
import pytest
from support.graphs import as_networkx, random_network, reach_sets

import heurion
from heurion.io.files import Source
from heurion.problems.kddsp import KdDSP, Network, metrics, scores
from heurion.problems.kddsp.generators import social_graph
from heurion.problems.kddsp.metrics import Metrics
from heurion.problems.kddsp.scores import NODE_SCORE, NodeInputs


@pytest.mark.parametrize("seed", range(8))
def test_the_metrics_are_those_of_networkx(seed):
    network = random_network(seed, nodes=60)
    graph = as_networkx(network.graph)
    expected = {
        "in_degree": nx.in_degree_centrality(graph),
        "out_degree": nx.out_degree_centrality(graph),
        "closeness": nx.closeness_centrality(graph.reverse()),
        "betweenness": nx.betweenness_centrality(graph, endpoints=True),
        "pagerank": nx.pagerank(graph.reverse()),
    }
    found = Metrics(network.graph)
    assert list(found) == list(expected)
    for name, by_node in expected.items():
        values = np.array([by_node[node] for node in range(60)])
        assert found[name] == pytest.approx(values / values.max(), abs=1e-9), name


def test_a_graph_without_arcs_has_finite_metrics():
    network = KdDSP(k=1).adopt(nx.empty_graph(3))
    assert all(np.isfinite(column).all() for column in NodeInputs(network).values())


def test_sampled_metrics_follow_the_exact_ones(monkeypatch):
    graph = social_graph(np.random.default_rng(1), 1000, degree=8)
    exact = dict(Metrics(graph))
    monkeypatch.setattr(metrics, "EXACT_NODES", 0)
    monkeypatch.setattr(metrics, "SAMPLE", 200)
    for name in ("closeness", "betweenness"):
        assert 0.98 < np.corrcoef(Metrics(graph)[name], exact[name])[0, 1] < 1


@pytest.mark.parametrize("name", ["closeness", "betweenness", "share"])
def test_a_short_time_limit_gives_estimates_that_repeat(name):
    network = Network(social_graph(np.random.default_rng(1), 1000, degree=8), 5, 3)
    exact, ample, short, again, none = (
        NodeInputs(network, seconds)[name] for seconds in (np.inf, 1, 0.002, 0.002, 0)
    )
    assert np.array_equal(ample, exact)
    assert np.array_equal(short, again)
    assert 0.8 < np.corrcoef(short, exact)[0, 1] < 0.9999
    assert np.isfinite(none).all()


@pytest.mark.parametrize(("budget", "sources"), [({"time": 0}, 2), ({"iterations": 1}, 60)])
def test_an_advisor_keeps_the_metrics_to_the_time_limit(budget, sources, monkeypatch):
    made, make = [], metrics.Paths
    monkeypatch.setattr(metrics, "Paths", lambda *arcs: made.append(make(*arcs)) or made[-1])
    heurion.solve(random_network(1, nodes=60), settings={"advisor.name": "random"}, **budget)
    assert sum(paths.searched for paths in made) == sources


def test_the_evolved_score_is_the_default_only_of_the_advisor_rule():
    def solve(**settings):
        return heurion.solve(random_network(1), iterations=1, settings=settings)

    assert solve(advisor={"name": "rule"}).advice == {"rule": "evolved"}
    for plain in (solve(), solve(solver={"name": "brkga"})):
        assert (plain.advice, plain.rules) == (None, {})


def test_no_path_is_searched_unless_a_metric_needs_it(monkeypatch):
    monkeypatch.setattr(metrics, "Paths", None)
    inputs = NodeInputs(random_network(1))
    assert inputs["pagerank"].max() == inputs["out_degree"].max() == 1
    with pytest.raises(TypeError):
        inputs["closeness"]


@pytest.mark.parametrize("seed", range(6))
def test_the_inputs_of_the_slot_mean_what_it_says(seed):
    network = random_network(seed, nodes=70)
    sets, inputs = reach_sets(network), NodeInputs(network)
    reachers = [[v for v in range(70) if node in sets[v]] for node in range(70)]
    share = np.array([sum(1 / len(reachers[node]) for node in nodes) for nodes in sets])
    assert list(inputs) == list(NODE_SCORE.inputs)
    assert inputs["reach"].tolist() == list(map(len, sets))
    assert inputs["reached_by"].tolist() == list(map(len, reachers))
    assert inputs["share"] == pytest.approx(share)
    assert inputs["rival"] == pytest.approx([share[nodes].max() for nodes in reachers])
    assert inputs["territory"].sum() == 70
    assert inputs["territory"].max() >= len(sets[share.argmax()])


def test_reach_is_estimated_when_it_would_take_too_long(monkeypatch):
    network = Network(social_graph(np.random.default_rng(1), 1000, degree=8), 5, 2)
    exact = NodeInputs(network)["reach"]
    monkeypatch.setattr(scores, "MOST_WORK", 30_000)
    estimate = NodeInputs(network)["reach"]
    assert estimate.min() >= 1
    assert estimate.mean() == pytest.approx(exact.mean(), rel=0.2)
    assert 0.9 < np.corrcoef(estimate, exact)[0, 1] < 0.9999


@pytest.mark.parametrize("name", ["500-3000-0.2-0.0-0.3-0.5", "soc-hamsterster", "soc-wiki-elec"])
def test_the_metrics_are_those_that_the_authors_recorded(data, name):
    network = KdDSP(k=1).read(Source.open(data / f"graphs/paper/{name}.txt"))
    recorded = np.loadtxt(data / f"llm/reference/{name}.metrics.csv", delimiter=",")
    for column, values in enumerate(Metrics(network.graph).values(), 1):
        assert [float(f"{value:.0e}") for value in values] == recorded[:, column].tolist()
