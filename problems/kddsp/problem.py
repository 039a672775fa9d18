"""The k-d dominating set problem."""

import math
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, ClassVar

import attrs
import numpy as np

from heurion.contracts import Features, Match, Problem, option
from heurion.errors import InputError, InvalidSolution
from heurion.io.files import Source
from heurion.io.headers import key
from heurion.problems.kddsp import campaign, checker, readers
from heurion.problems.kddsp.generators import social_graph, uniform_graph
from heurion.problems.kddsp.graph import MAX_NODES, Nodes
from heurion.problems.kddsp.metrics import Metrics
from heurion.problems.kddsp.network import Network
from heurion.problems.kddsp.readers.arcs import Layout
from heurion.problems.kddsp.readers.objects import adopt, is_networkx
from heurion.problems.kddsp.scores import NODE_SCORE, NodeInputs
from heurion.problems.kddsp.shortlist import Shortlist, read_shortlist


@attrs.frozen
class KdDSP(Problem[Network, Nodes]):
    """Multi-hop influence: pick k nodes of a graph so that the most nodes lie within d arcs.

    Nodes may have costs and values, and influence may spread as an independent cascade.
    """

    name = "kddsp"
    maximize = True
    item = "node"
    slots = (NODE_SCORE,)
    defaults: ClassVar = {"solver.name": "coverage"}

    k: int | None = option(
        None,
        "How many nodes to pick. Required without a budget; generated instances may draw it.",
        low=1,
    )
    d: int | None = option(
        None,
        "How many arcs influence travels: 1, or any number in a cascade, or drawn for generated"
        " instances.",
        low=1,
    )
    attributes: Path | bool | object | None = option(
        None,
        "A table with `node`, and `cost`, `value` or both. In Python also a data frame. With true,"
        " or with a budget alone, the graph's own attributes apply.",
    )
    budget: float | None = option(None, "The most that the chosen nodes may cost.", low=0)
    probability: float | str | None = option(
        None,
        "The chance that influence passes along an arc: a column of the arcs, one number, or"
        " in-degree for 1 / in-degree. It makes the objective a cascade's expected reach.",
    )
    directed: bool | None = option(
        None, "Overrides what the input declares. One that declares nothing is directed."
    )
    reverse: bool | None = option(
        None,
        "Lets influence run against the arcs. By default it does so only under headings such as"
        " follower, followed.",
    )
    force: tuple[int | str, ...] = option((), "Nodes that must be picked. They count toward k.")
    exclude: tuple[int | str, ...] = option(
        (), "Nodes that must not be picked. They still count when reached, and pass influence on."
    )
    header: bool | None = option(None, "Whether the first row is a header, if that is unclear.")
    columns: tuple[str, ...] = option(
        (), "The headings of the columns that arcs run from and to, if those are unclear."
    )
    nodes: int = option(2000, "The size of generated instances.", low=10, high=MAX_NODES // 10)

    def __attrs_post_init__(self) -> None:
        titles = self.layout.columns
        if titles and (len(titles) != 2 or titles[0].casefold() == titles[1].casefold()):
            raise ValueError("columns takes two headings: where arcs start, and where they end")
        if isinstance(self.probability, int | float) and not 0 <= self.probability <= 1:
            raise ValueError(f"probability must be from 0 to 1, not {self.probability:g}")

    @property
    def layout(self) -> Layout:
        """What the options say of the input's columns."""
        titles = campaign.split_list(self.columns[0]) if len(self.columns) == 1 else self.columns
        name = self.probability
        is_column = isinstance(name, str) and key(name) != "indegree"
        return Layout(self.header, titles, str(name) if is_column else None)

    @classmethod
    def recognize(cls, given: Source | object) -> Match:
        """Tells how surely a file or an object is a graph."""
        if isinstance(given, Source):
            return readers.recognize(given)
        return Match.CERTAIN if isinstance(given, Network) or is_networkx(given) else Match.NO

    def read(self, source: Source) -> Network:
        """Reads a graph file, and the table of attributes if there is one."""
        try:
            return campaign.build_network(self, readers.read(source, self.layout))
        except InputError as error:
            raise InputError(error.cause, error.file or source.name, error.line) from None

    def adopt(self, given: Any) -> Network:
        """Takes a networkx graph, a data frame of arcs or pairs of nodes."""
        if isinstance(given, Network):
            return given
        return campaign.build_network(self, adopt(given, self.layout))

    def summarize(self, instance: Network) -> str:
        """Returns the graph's size and direction, the task, and what was left unused."""
        return campaign.summarize(instance)

    def check(self, instance: Network, solution: Nodes) -> float:
        """Returns the value reached, which for a cascade is estimated by simulation."""
        return checker.check(instance, solution)

    def bound(self, instance: Network) -> int:
        """Returns the value of all nodes."""
        return int(instance.weights.sum())

    def display(self, instance: Network, objective: float) -> float:
        """Converts ticks of value to the user's terms."""
        return instance.shown(objective)

    def measures(self, instance: Network, solution: Nodes) -> dict[str, float]:
        """Returns the number of nodes and what they cost, where nodes have costs."""
        if not (costs := instance.costs):
            return {}
        return {"picks": len(solution), "spend": costs.shown(costs.ticks[solution].sum())}

    def dump(self, instance: Network, solution: Nodes) -> dict[str, list[Hashable]]:
        """Returns the labels of the chosen nodes."""
        return {"nodes": [instance.graph.labels[node] for node in sorted(solution)]}

    def load(self, instance: Network, data: Any) -> Nodes:
        """Finds the nodes that a result or a table lists."""
        labels = _listed(data)
        nodes = [instance.graph.find(label) for label in labels]
        if None in nodes:
            raise InvalidSolution(instance.graph.unknown(labels[nodes.index(None)]))
        return np.array(nodes, np.int32)

    def resume(self, instance: Network, earlier: Source | Any) -> tuple[Network, Nodes]:
        """Keeps what still fits, since the graph or the options may have changed."""
        found = [instance.graph.find(label) for label in _listed(earlier)]
        if found and set(found) == {None}:
            raise InvalidSolution("none of its nodes is in this graph")
        known = np.unique([node for node in found if node is not None]).astype(np.int32)
        ranked = Shortlist.of(instance, known[instance.free[known]]).nodes
        return instance, instance.completed(ranked)

    def exporter(self, path: Path) -> Callable[[Network, Nodes], bytes] | None:
        """Returns the writer of the ranked table, as CSV or as a workbook."""
        write = {".csv": Shortlist.as_csv, ".xlsx": Shortlist.as_xlsx}.get(path.suffix.lower())
        if write is None:
            return None
        return lambda instance, solution: write(Shortlist.of(instance, solution))

    def chart(self, instance: Network, solution: Nodes) -> dict[str, Any]:
        """Returns the chart of reach against the number of nodes, or against spend."""
        from heurion.problems.kddsp.chart import coverage_chart

        return coverage_chart(instance, solution)

    def describe(self) -> str:
        """Returns the problem in words, for a prompt."""
        extras = ""
        if self.attributes is not None or self.budget is not None:
            extras = (
                " Here nodes may differ in value, and it is the value influenced that counts. They"
                " may also have costs, which must fit a budget. The decoder weighs both by itself."
            )
        return (
            "The k-d dominating set problem, on a directed graph. A node influences itself and"
            " every node that it can reach along at most d arcs. Pick at most k nodes so that they"
            " influence as many nodes as possible. A node that several of them influence counts"
            f" once.{f' Here k = {self.k} and d = {self.d or 1}.' if self.k else ''}{extras}"
        )

    def labels(self, instance: Network) -> Sequence[object]:
        """Returns what the input calls each node."""
        return instance.graph.labels

    def features(self, instance: Network) -> Features:
        """Returns the paper's five metrics."""
        return self.features_within(instance, math.inf)

    def features_within(self, instance: Network, seconds: float) -> Features:
        """Returns the metrics, sampled where they would take too much of this time limit."""
        return Metrics(instance.graph, seconds)

    def score_inputs(self, instance: Network, seconds: float = math.inf) -> Features:
        """Returns the inputs of the slot `node_score`."""
        return NodeInputs(instance, seconds)

    def generate(self, rng: np.random.Generator) -> Network:
        """Returns a random social graph, with k and d drawn unless they are set."""
        if any(each is not None for each in (self.attributes, self.budget, self.probability)):
            raise InputError("generated graphs have no attributes, budget or probabilities")
        graph = social_graph(rng, self.nodes)
        k = self.k or max(2, round(self.nodes * np.exp(rng.uniform(np.log(0.005), np.log(0.06)))))
        return Network(graph, min(k, self.nodes), self.d or int(rng.integers(1, 4)))

    def example(self, rng: np.random.Generator) -> Network:
        """Returns an instance like the paper's example."""
        return Network(uniform_graph(rng, 100, 0.05), 32, self.d or 1)


def _listed(data: Source | Any) -> list[Any]:
    if isinstance(data, Source):
        return read_shortlist(data)
    if not isinstance(data, dict) or not isinstance(data.get("nodes"), list):
        raise InvalidSolution('a solution has the form {"nodes": [...]}')
    return list(data["nodes"])
