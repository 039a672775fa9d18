from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from support.pages import HOSTILE, browser, marks, visit  # noqa: F401

import heurion
from heurion.charts.labels import short_labels
from heurion.charts.saving import save_chart, to_json
from heurion.problems.kddsp.chart import MAX_POINTS, coverage_chart
from heurion.problems.kddsp.problem import KdDSP
from heurion.problems.kddsp.shortlist import Shortlist


@pytest.mark.parametrize("seed", range(6))
def test_each_node_adds_the_most_that_any_later_one_could(seed):
    graph, d = nx.gnp_random_graph(40, 0.05, seed, directed=True), seed % 3 + 1
    left, covered = set(range(0, 40, 4)), set()
    reach = {node: set(nx.ego_graph(graph, node, d)) for node in left}
    ranked = Shortlist.of(KdDSP(k=10, d=d).adopt(graph), np.array(list(left), np.int32))
    for node, gain in zip(ranked.nodes, ranked.gains, strict=True):
        assert gain == len(reach[node] - covered) == max(len(reach[n] - covered) for n in left)
        covered |= reach[node]
        left.remove(node)
    assert not left


@pytest.mark.parametrize("graph", [nx.empty_graph(1), nx.empty_graph(3), nx.DiGraph([(0, 1)])])
def test_the_smallest_networks_are_drawn(graph, tmp_path):
    result = heurion.solve(graph, k=1, iterations=2, plot=tmp_path / "net.svg")
    texts = [text.text for text in ElementTree.parse(tmp_path / "net.svg").iterfind(".//{*}text")]
    assert "Not reached" in texts
    assert any(text.startswith(f"{result.objective} of {len(graph)} nodes") for text in texts)


def test_the_chart_of_a_large_solution_stays_small():
    instance = KdDSP(k=2000, d=1).adopt(nx.path_graph(6000))
    spec = coverage_chart(instance, np.arange(1, 6000, 3, dtype=np.int32))
    assert spec["title"]["text"] == "6,000 of 6,000 nodes reached (100.0%)"
    assert len(spec["vconcat"]) == 2
    assert len(to_json(spec)) < 100 * MAX_POINTS
    assert spec["params"][0]["value"][:2] == ["1", "4"]  # the top picks keep their names


def test_labels_stay_text(tmp_path, visit):  # noqa: F811
    instance = KdDSP(k=5, d=1).adopt(nx.path_graph(HOSTILE))
    save_chart(coverage_chart(instance, np.arange(5, dtype=np.int32)), tmp_path / "net.html")
    drawn = {mark["text"] for mark in marks(visit(tmp_path / "net.html"), "text")}
    assert set(short_labels(HOSTILE[:5], 24)) <= drawn
