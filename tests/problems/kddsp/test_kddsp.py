import pickle
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from support.graphs import as_networkx, random_network, reach_sets

import heurion
from heurion.contracts._binding import Binding
from heurion.errors import InputError, InvalidSolution
from heurion.problems.kddsp import KdDSP
from heurion.problems.kddsp.decoders import DegreeDecoder, KeyDecoder

TEAM = nx.DiGraph([("ann", "bob"), ("ann", "cy"), ("bob", "di"), ("eve", "di"), ("=x", "eve")])


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("decoder", [DegreeDecoder(), KeyDecoder()])
def test_a_decoder_takes_the_highest_greedy_values(seed, decoder):
    network = random_network(seed, nodes=40, degree=3)
    keys, prior = np.random.default_rng(seed).random((2, 40))
    degrees = network.graph.successors.degrees if decoder.name == "degree" else 1
    bound = Binding(decoder.kernel(SimpleNamespace(instance=network)), decoder.name)
    for advice, values in ((None, degrees * keys), (prior, degrees * keys * prior)):
        ranked = [node for node in np.argsort(-values) if network.free[node]]
        expected = [*network.forced, *ranked][: network.k]
        reached = set().union(*(reach_sets(network)[node] for node in expected))
        assert bound(keys, advice) == len(reached)
        assert set(bound.kernel.solution()) == set(expected)
        assert KdDSP().check(network, bound.kernel.solution()) == len(reached)


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        (["ann", "bob", "cy"], "3 nodes are picked, but k is 2"),
        (["ann", "ann"], "'ann' is picked twice"),
        (["bob"], "'ann' is forced"),
        (["ann", "eve"], "'eve' is excluded"),
        (["ann", "zed"], "no node 'zed'"),
        (["ann", {}], "no node {}"),
        ("ann", "has the form"),
    ],
)
def test_the_checker_names_what_is_wrong(nodes, cause):
    problem = KdDSP(k=2, force=("ann",), exclude=("eve",))
    network = problem.adopt(TEAM)
    with pytest.raises(InvalidSolution, match=cause):
        problem.check(network, problem.load(network, {"nodes": nodes}))


@pytest.mark.parametrize(
    ("options", "nodes", "objective"),
    [
        ({}, ["ann"], 3),
        ({"d": 2}, ["ann"], 4),
        ({"d": 10**30, "directed": False, "force": "cy"}, ["cy"], 6),
        ({"d": 2, "reverse": True}, ["di"], 5),
        ({"d": 2, "exclude": "ann"}, ["=x"], 3),
        ({"k": 2, "force": "bob, cy"}, ["bob", "cy"], 3),
        ({"k": 2, "force": ["di"]}, ["ann", "di"], 4),
    ],
)
def test_options_shape_the_answer(options, nodes, objective):
    result = heurion.solve(TEAM, **{"k": 1, **options})
    assert (result.solution, result.objective) == ({"nodes": nodes}, objective)
    assert result.status == "optimal"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "problem.k"),
        ({"k": 0}, "k must be at least 1"),
        ({"k": 1, "d": 0}, "d must be at least 1"),
        ({"k": 1, "force": "zed"}, "problem.force: the graph has no node 'zed'"),
        ({"k": 1, "force": "anne"}, "did you mean 'ann'"),
        ({"k": 1, "force": ["ann", "bob"]}, "2 nodes are forced"),
        ({"k": 1, "force": "ann", "exclude": "ann"}, "both forced and excluded"),
        ({"k": 1, "exclude": list(TEAM)}, "every node is excluded"),
        ({"k": 1, "columns": "a"}, "two headings"),
        ({"k": 1, "columns": "a,A"}, "two headings"),
    ],
)
def test_options_that_cannot_be_met_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        heurion.solve(TEAM, **options)


def test_any_label_survives_the_result_file(tmp_path):
    grid = nx.grid_2d_graph(3, 3)
    result = heurion.solve(grid, k=1, out=tmp_path / "result.json")
    assert result.solution == {"nodes": [(1, 1)]}
    assert result.instance["summary"] == "9 nodes, 12 edges, undirected; k = 1, d = 1"
    assert heurion.check(grid, tmp_path / "result.json") == 5


def test_pairs_make_a_graph():
    assert heurion.solve([("a", "b"), ("a", "c")], k=1).solution == {"nodes": ["a"]}
    assert heurion.solve(np.array([[5, 6], [5, 7]]), k=1).solution == {"nodes": [5]}
    for given in ([1, 2, 3], ["ab", "ac"]):
        with pytest.raises(InputError, match="pairs of nodes"):
            heurion.solve(given, k=1)
    with pytest.raises(InputError, match="arc 2 needs two nodes"):
        heurion.solve([("a", "b"), ("b", None)], k=1)


def test_a_data_frame_is_read_by_its_headings():
    import pandas as pd

    def picked(frame, **options):
        return heurion.solve(frame, k=1, **options).solution["nodes"]

    frame = pd.DataFrame({"weight": [0.5, 1], "target": [6, 7], "source": [5, 5]})
    assert picked(frame) == picked(frame[["target", "source"]]) == [5]
    frame.columns = ["weight", "fan", "idol"]
    assert picked(frame, columns=("idol", "fan")) == [5]
    with pytest.raises(InputError, match="which two of these columns"):
        picked(frame)
    with pytest.raises(InputError, match="several columns are named 'node'"):
        picked(pd.DataFrame([[1, 2]], columns=["node", "node"]))
    with pytest.raises(InputError, match="nan is none"):
        picked(pd.DataFrame({"source": [1, 2], "target": [2, np.nan]}))


def test_a_table_ranks_the_nodes_and_can_be_continued_from(tmp_path):
    table = tmp_path / "nodes.csv"
    heurion.solve(TEAM, k=2, force="=x", out=table)
    assert table.read_text("utf-8-sig").split() == [
        "node,adds,total,k,share",
        "ann,3,3,1,0.5",
        "'=x,2,5,2,0.83333",
    ]
    result = heurion.solve(TEAM, k=1, start=table)
    assert (result.objective, result.notes["found_by"]) == (3, "start")
    table.write_text("node\nann\n")
    assert heurion.check(TEAM, table, settings={"problem.k": 1}) == 3
    with pytest.raises(InputError, match="none of its nodes"):
        heurion.solve(nx.path_graph(3), k=1, start=table)


def test_generated_graphs_look_social_and_repeat():
    networks = [KdDSP(nodes=500).generate(np.random.default_rng(seed)) for seed in range(8)]
    for network in networks:
        degrees = network.graph.successors.degrees
        assert degrees.max() > 4 * degrees.mean()
    assert max(nx.number_weakly_connected_components(as_networkx(n.graph)) for n in networks) > 5
    assert {network.d for network in networks} == {1, 2, 3}
    again = KdDSP(nodes=500).generate(np.random.default_rng(0))
    assert pickle.dumps(again) == pickle.dumps(networks[0])


def test_the_example_is_the_papers():
    example = KdDSP(k=128, d=2).example(np.random.default_rng(0))
    assert (len(example.graph), example.k, example.d) == (100, 32, 2)
    assert 400 < example.graph.arcs < 600
