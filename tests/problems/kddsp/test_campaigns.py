"""Costs, values and probabilities, from the user's input to the answer."""

import networkx as nx
import numpy as np
import openpyxl
import pytest
from support.graphs import expected_values, random_campaign, random_cascade, random_network

import heurion
from heurion.errors import InputError, InvalidSolution
from heurion.io.files import Source
from heurion.problems.kddsp import KdDSP, checker
from heurion.problems.kddsp.chart import coverage_chart
from heurion.problems.kddsp.network import Amounts
from heurion.problems.kddsp.shortlist import Shortlist

ARCS = [("star", "a"), ("star", "b"), ("star", "c"), ("=x", "a"), ("y", "b")]
COSTS = {"star": 1200.5, "=x": 300, "y": 400.25}
VALUES = {"a": 0.1, "b": 0.2, "c": 5}


@pytest.fixture(autouse=True)
def brief_checks(monkeypatch):
    monkeypatch.setattr(checker, "MOST_RUNS", 20_000)


def picked(graph=ARCS, **options):
    result = heurion.solve(graph, **options)
    assert result.status == "optimal"
    return result.solution["nodes"], result.objective


@pytest.mark.parametrize(
    "table",
    [
        "node,cost,value\nstar,1200.5,\n=x,300,\ny,400.25,\na,,0.1\nb,,0.2\nc,,5\n",
        "Rates\nValue;Name;Price (EUR)\n;star;1.200,50 €\n;=x;300 €\n0;y;400,25 €\n"
        "0,1;a;n/a\n0,2;b\n5;c\n",
        'node,cost,value\nstar,"$1,200.50"\n=x,$300\ny,$400.25\na,,10%\nb,,20%\nc,,5\n',
    ],
)
def test_a_table_gives_costs_and_values(table, tmp_path):
    (path := tmp_path / "nodes.csv").write_text(table, "utf-8")
    assert picked(attributes=path, budget=1200.5) == (["star"], 5.3)
    assert picked(attributes=path, budget=1200.49) == (["=x", "y"], 0.3)
    assert picked(attributes=path, budget=1200, k=1) == (["y"], 0.2)


def test_python_objects_give_costs_and_values():
    import pandas as pd

    graph, columns = nx.DiGraph(ARCS), {"cost": COSTS, "value": VALUES}
    for role, column in columns.items():
        nx.set_node_attributes(graph, column, role)
    frame = pd.DataFrame(columns)
    for given in (None, True, graph, columns, frame, frame.reset_index(names="node")):
        assert picked(graph, attributes=given, budget=1000) == (["=x", "y"], 0.3)
    unasked = heurion.solve(graph, k=1)
    assert unasked.objective == 4
    assert "unused: the nodes' own 'cost', the nodes' own 'value'" in unasked.instance["summary"]


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ("node,cost\nstra,1\nzed,1\n", {}, "line 2: the graph has no node 'stra'.*1 more"),
        ("node,cost\nstar,1\nstar,2\n", {}, "line 3: node 'star' is listed twice"),
        ("node,cost\nstar,-1\n", {}, "line 2: the cost of 'star' is -1"),
        ("node,cost\nstar,inf\n", {}, "the cost of 'star' is inf"),
        ("node,cost\nstar,cheap\n", {}, "line 2: cost 'cheap' is not a number"),
        ("node,cost\nstar,$1\ny,€1\n", {}, "another currency"),
        ("node,age\nstar,1\n", {}, "neither a cost nor a value"),
        ("node,value\nstar,1\n", {}, "budget needs costs"),
        ("node,cost\nstar,10\n", {}, "buys no node"),
        ("node,cost\nstar,10\n", {"force": "star"}, "forced nodes cost 10, but the budget is 9"),
        ("node,cost\nstar,1\n", {"force": "y"}, "'y' is forced, but has no cost"),
    ],
)
def test_attributes_that_cannot_be_used_are_refused(table, options, cause, tmp_path):
    (path := tmp_path / "nodes.csv").write_text(table, "utf-8")
    with pytest.raises(InputError, match=cause):
        heurion.solve(ARCS, attributes=path, budget=9, **options)


def test_amounts_are_exact_where_they_can_be_and_close_otherwise():
    assert Amounts.of(np.array([1500.0, 250, 0]), 1e12).ticks.tolist() == [6, 1, 0]
    for scale in (1e-9, 1, 1e15):
        amounts = np.random.default_rng(0).random(100) * scale
        ticks = Amounts.of(amounts, 1e12)
        assert ticks.shown(ticks.ticks.sum()) == pytest.approx(amounts.sum(), rel=1e-10)
    thirds = {"cost": dict.fromkeys(range(4), 2 / 3)}
    assert picked(nx.empty_graph(4), attributes=thirds, budget=2)[1] == 3


def test_the_table_shows_reach_against_spend_and_reads_back(tmp_path):
    options, book = {"attributes": {"cost": COSTS}, "budget": 800}, tmp_path / "picks.xlsx"
    heurion.solve(ARCS, out=book, **options)
    rows = list(openpyxl.load_workbook(book).active.rows)
    assert [[cell.value for cell in row] for row in rows] == [
        ["node", "adds", "total", "k", "share", "cost", "spend"],
        ["=x", 2, 2, 1, 0.33333, 300, 300],
        ["y", 2, 4, 2, 0.66667, 400.25, 700.25],
    ]
    assert rows[1][0].data_type == "s"
    assert heurion.check(ARCS, book, settings={"problem": options}) == 4
    with pytest.raises(InvalidSolution, match=r"cost 700\.25, which is over the budget"):
        heurion.check(ARCS, book, settings={"problem": options | {"budget": 700}})
    assert heurion.solve(ARCS, start=book, **options | {"budget": 300}).solution == {
        "nodes": ["=x"]
    }
    network = KdDSP(**options).adopt(ARCS)
    assert coverage_chart(network, [4, 5])["vconcat"][0]["encoding"]["x"]["field"] == "spend"


@pytest.mark.parametrize("decoder", ["degree", "key"])
@pytest.mark.parametrize("advisor", [{}, {"advisor.name": "rule"}])
def test_the_papers_method_heeds_costs_and_values(decoder, advisor):
    settings = {"solver.name": "brkga", "solver.decoder": decoder, **advisor}
    for budget, value in (1000, 0.3), (1300, 5.3):
        options = {"attributes": {"cost": COSTS, "value": VALUES}, "budget": budget}
        assert heurion.solve(ARCS, settings=settings, iterations=5, **options).objective == value
    options = {"attributes": {"cost": COSTS | {"c": 100}, "value": VALUES}, "budget": 350}
    assert heurion.solve(ARCS, settings=settings, iterations=5, **options).objective == 5
    with pytest.raises(InputError, match="takes no probabilities"):
        heurion.solve(ARCS, settings=settings, k=1, probability=0.5)


@pytest.mark.parametrize(
    ("content", "probability", "expected"),
    [
        ("source,target,P\na,c,0.125\nb,c,1\n", "p", [0.125, 1]),
        ("source;target;p\na;c;0,125\nb;c;50%\n", "p", [0.125, 0.5]),
        ("b c 0.5\na c 0.25\na c 0.25\n", "column 3", [0.5, 0.25]),
        ("a c\nb c\nb a\n", "in-degree", [0.5, 1, 0.5]),
        ("a c\nb c\n", 0.1, [0.1, 0.1]),
        ("from,to,p,Type\na,b,0.2,Undirected\nb,c,0.4,Directed\n", "p", [0.2, 0.2, 0.4]),
        (",a,b\na,0,0.3\nb,0.6,0\n", "weight", [0.3, 0.6]),
        ('{"links": [{"source": "a", "target": "b", "p": 0.7}]}', "p", [0.7]),
    ],
)
def test_each_arc_gets_its_probability(content, probability, expected):
    network = KdDSP(k=1, probability=probability).read(Source("arcs", content.encode()))
    assert network.graph.probabilities.tolist() == expected


@pytest.mark.parametrize(
    ("rows", "probability", "cause"),
    [
        ("a,b,1.5", "p", "from 'a' to 'b' needs a probability from 0 to 1, and has 1.5"),
        ("a,b,", "p", "and has none"),
        ("a,b,0.1\na,b,0.2", "p", "two probabilities"),
        ("a,b,0.1", "chance", "no column 'chance'; they have: source, target, p"),
        ("a,b,0.1", 2.0, "from 0 to 1, not 2"),
    ],
)
def test_probabilities_that_cannot_be_used_are_refused(rows, probability, cause, tmp_path):
    (path := tmp_path / "arcs.csv").write_text(f"source,target,p\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        heurion.solve(path, k=1, probability=probability)


@pytest.mark.parametrize("seed", range(12))
def test_the_checker_estimates_the_exact_expectation_and_the_table_adds_up_to_it(seed):
    network = random_cascade(seed, random_campaign if seed > 6 else random_network)
    nodes = network.completed(np.arange(7))
    estimate, (exact,) = KdDSP().check(network, nodes), expected_values(network, [nodes])
    assert estimate == pytest.approx(exact, abs=estimate.high - estimate.low + 1e-9 * exact)
    assert Shortlist.of(network, nodes).gains.sum() == pytest.approx(estimate)
