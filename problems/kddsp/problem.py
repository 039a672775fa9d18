"""The k-d dominating set problem."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import attrs
import numpy as np

from heurion.contracts import Features, Match, Problem, option
from heurion.errors import InputError, InvalidSolution
from heurion.io.files import Source
from heurion.problems.kddsp import checker, readers
from heurion.problems.kddsp.generators import social_graph, uniform_graph
from heurion.problems.kddsp.graph import MAX_NODES, Graph, Network, Nodes
from heurion.problems.kddsp.metrics import Metrics
from heurion.problems.kddsp.readers.arcs import ArcList, Layout
from heurion.problems.kddsp.readers.headers import tail_follows_head
from heurion.problems.kddsp.readers.objects import adopt, is_networkx
from heurion.problems.kddsp.scores import NODE_SCORE, NodeInputs
from heurion.problems.kddsp.shortlist import marginal_gains, read_shortlist, write_shortlist


@attrs.frozen
class KdDSP(Problem[Network, Nodes]):
    """Multi-hop influence: pick k nodes of a graph so that the most nodes lie within d arcs."""

    name = "kddsp"
    maximize = True
    item = "node"
    slots = (NODE_SCORE,)
    defaults: ClassVar = {"solver.name": "coverage"}

    k: int | None = option(
        None, "How many nodes to pick. Required, but generated instances may draw it.", low=1
    )
    d: int | None = option(
        None, "How many arcs influence travels: 1, or drawn for generated instances.", low=1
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
        (),
        "The headings of the columns that arcs run from and to, if those are unclear.",
    )
    nodes: int = option(2000, "The size of generated instances.", low=10, high=MAX_NODES // 10)

    def __attrs_post_init__(self) -> None:
        headings = self._layout.columns
        if headings and (len(headings) != 2 or headings[0].casefold() == headings[1].casefold()):
            raise ValueError("columns takes two headings: where arcs start, and where they end")

    @property
    def _layout(self) -> Layout:
        return Layout(
            self.header, _split(self.columns[0]) if len(self.columns) == 1 else self.columns
        )

    @classmethod
    def recognize(cls, given: Source | object) -> Match:
        if isinstance(given, Source):
            return readers.recognize(given)
        return Match.CERTAIN if isinstance(given, Network) or is_networkx(given) else Match.NO

    def read(self, source: Source) -> Network:
        try:
            return self._pose(readers.read(source, self._layout))
        except InputError as error:
            raise InputError(error.cause, error.file or source.name, error.line) from None

    def adopt(self, given: Any) -> Network:
        if isinstance(given, Network):
            return given
        return self._pose(adopt(given, self._layout))

    def _pose(self, arcs: ArcList) -> Network:
        reverse = self.reverse
        if reverse is None:
            reverse = (
                not self.columns and arcs.titles is not None and tail_follows_head(*arcs.titles)
            )
        graph = arcs.graph(self.directed, reverse)
        if self.k is None:
            raise InputError("say how many nodes to pick, as in --set problem.k=10")

        def find(key: str, labels: Iterable[object]) -> Nodes:
            try:
                return np.unique(_find(graph, _unlisted(graph, labels)))
            except InvalidSolution as error:
                raise InputError(f"problem.{key}: {error}") from None

        forced, excluded = find("force", self.force), find("exclude", self.exclude)
        if len(both := np.intersect1d(forced, excluded)):
            raise InputError(f"node {graph.labels[both[0]]!r} is both forced and excluded")
        if len(forced) > self.k:
            raise InputError(f"{len(forced)} nodes are forced, but k is only {self.k}")
        if len(excluded) == len(graph):
            raise InputError("every node is excluded")
        k, d = min(self.k, len(graph) - len(excluded)), min(self.d or 1, MAX_NODES)
        notes = [f"unused: {', '.join(arcs.unused)}"] if arcs.unused else []
        return Network(graph, k, d, forced, excluded, _direction(arcs, reverse), tuple(notes))

    def summarize(self, instance: Network) -> str:
        graph = instance.graph
        if graph.directed:
            links = f"{graph.arcs:,} arcs, {instance.direction}"
        else:
            tails = np.repeat(np.arange(len(graph), dtype=np.int32), graph.successors.degrees)
            links = f"{np.count_nonzero(tails <= graph.successors.targets):,} edges, undirected"
        limits = {"forced": instance.forced, "excluded": instance.excluded}
        asked = "".join(f", {len(nodes):,} {word}" for word, nodes in limits.items() if len(nodes))
        task = f"k = {instance.k}, d = {instance.d}{asked}"
        return "; ".join([f"{len(graph):,} nodes, {links}", task, *instance.notes])

    def check(self, instance: Network, solution: Nodes) -> int:
        return checker.check(instance, solution)

    def bound(self, instance: Network) -> int:
        return len(instance.graph)

    def dump(self, instance: Network, solution: Nodes) -> dict[str, list[Hashable]]:
        return {"nodes": [instance.graph.labels[node] for node in sorted(solution)]}

    def load(self, instance: Network, data: Any) -> Nodes:
        return _find(instance.graph, _listed(data))

    def resume(self, instance: Network, earlier: Source | Any) -> tuple[Network, Nodes]:
        """Keeps what still fits, since the graph, k or the forced nodes may have changed."""
        found = [instance.graph.find(label) for label in _listed(earlier)]
        if found and set(found) == {None}:
            raise InvalidSolution("none of its nodes is in this graph")
        known = np.unique([node for node in found if node is not None]).astype(np.int32)
        ranked, _ = marginal_gains(instance, known[instance.free[known]])
        return instance, np.concatenate([instance.forced, ranked])[: instance.k]

    def exporter(self, path: Path) -> Callable[[Network, Nodes], bytes] | None:
        return write_shortlist if path.suffix.lower() == ".csv" else None

    def chart(self, instance: Network, solution: Nodes) -> dict[str, Any]:
        from heurion.problems.kddsp.chart import coverage_chart

        return coverage_chart(instance, solution)

    def describe(self) -> str:
        return (
            "The k-d dominating set problem, on a directed graph. A node influences itself and"
            " every node that it can reach along at most d arcs. Pick at most k nodes so that they"
            " influence as many nodes as possible. A node that several of them influence counts"
            f" once.{f' Here k = {self.k} and d = {self.d or 1}.' if self.k else ''}"
        )

    def labels(self, instance: Network) -> Sequence[object]:
        return instance.graph.labels

    def features(self, instance: Network) -> Features:
        return self.features_within(instance, math.inf)

    def features_within(self, instance: Network, seconds: float) -> Features:
        return Metrics(instance.graph, seconds)

    def score_inputs(self, instance: Network, seconds: float = math.inf) -> Features:
        return NodeInputs(instance, seconds)

    def generate(self, rng: np.random.Generator) -> Network:
        graph = social_graph(rng, self.nodes)
        k = self.k or max(2, round(self.nodes * np.exp(rng.uniform(np.log(0.005), np.log(0.06)))))
        return Network(graph, min(k, self.nodes), self.d or int(rng.integers(1, 4)))

    def example(self, rng: np.random.Generator) -> Network:
        """The paper's example."""
        return Network(uniform_graph(rng, 100, 0.05), 32, self.d or 1)


def _listed(data: Source | Any) -> list[Any]:
    if isinstance(data, Source):
        return read_shortlist(data)
    if not isinstance(data, dict) or not isinstance(data.get("nodes"), list):
        raise InvalidSolution('a solution has the form {"nodes": [...]}')
    return list(data["nodes"])


def _direction(arcs: ArcList, reverse: bool) -> str:
    if arcs.titles is None:
        return "directed, reversed" if reverse else "directed"
    tail, head = arcs.titles[::-1] if reverse else arcs.titles
    return f"directed from {tail[:30]!r} to {head[:30]!r}"


def _split(text: str) -> tuple[str, ...]:
    """`--set problem.force=Ann,Bob` arrives as one string."""
    return tuple(part.strip() for part in text.split(","))


def _unlisted(graph: Graph, labels: Iterable[object]) -> Iterator[object]:
    for label in labels:
        if isinstance(label, str) and graph.find(label) is None:
            yield from _split(label)
        else:
            yield label


def _find(graph: Graph, labels: Iterable[object]) -> Nodes:
    nodes = []
    for label in labels:
        if (node := graph.find(label)) is None:
            start = str(label)[:1].casefold()
            similar = (name for name in map(str, graph.labels) if name[:1].casefold() == start)
            near = get_close_matches(str(label), list(islice(similar, 20_000)), 1, 0.8)
            hint = f"; did you mean {near[0]!r}?" if near else ""
            raise InvalidSolution(f"the graph has no node {label!r}{hint}")
        nodes.append(node)
    return np.array(nodes, np.int32)
