"""Turns the arcs that were read, and the problem's options, into an instance."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING

import attrs
import numpy as np

from heurion.errors import InputError
from heurion.problems.kddsp.graph import MAX_NODES, Graph, Nodes, Weights
from heurion.problems.kddsp.network import Amounts, Network
from heurion.problems.kddsp.readers.arcs import ArcList
from heurion.problems.kddsp.readers.attributes import read_attributes
from heurion.problems.kddsp.readers.headers import tail_follows_head

if TYPE_CHECKING:
    from heurion.problems.kddsp.problem import KdDSP

MOST_VALUE_TICKS, MOST_COST_TICKS = 1e12, 1e15
"""Sums of costs stay exact as floats. Values leave room for the rounding errors of a bound."""
MOST_LISTED = 12
BUDGET_TOLERANCE = 1 + Fraction(1, 10**11)
"""Three costs of 2/3 fit a budget of 2, although each was rounded up."""


def build_network(options: "KdDSP", arcs: ArcList) -> Network:
    """Returns the instance, or raises if the options cannot be met on this graph."""
    reverse = options.reverse
    if reverse is None:
        reverse = not options.columns and bool(arcs.titles and tail_follows_head(*arcs.titles))
    graph = _with_probabilities(arcs.graph(options.directed, reverse), options)
    if options.k is None and options.budget is None:
        example = "as in --set problem.k=10, or set problem.budget"
        raise InputError(f"say how many nodes to pick, {example}")
    forced = _find(graph, "force", options.force)
    excluded = _find(graph, "exclude", options.exclude)
    if len(both := np.intersect1d(forced, excluded)):
        raise InputError(f"node {graph.labels[both[0]]!r} is both forced and excluded")
    if len(forced) > (k := options.k or len(graph)):
        raise InputError(f"{len(forced)} nodes are forced, but k is only {k}")
    if len(excluded) == len(graph):
        raise InputError("every node is excluded")

    direction = "directed, reversed" if reverse else "directed"
    if arcs.titles:
        tail, head = arcs.titles[::-1] if reverse else arcs.titles
        direction = f"directed from {tail[:30]!r} to {head[:30]!r}"
    d = min(options.d or (1 if options.probability is None else MAX_NODES), MAX_NODES)
    network = Network(graph, k, d, forced, excluded, direction=direction)
    network = _with_attributes(network, options, arcs)
    return attrs.evolve(network, k=min(k, len(graph) - len(network.excluded)))


def summarize(network: Network) -> str:
    """Returns one line on the graph, the task, and what the input had beside them."""
    graph = network.graph
    links = f"{graph.arcs:,} arcs, {network.direction}"
    if not graph.directed:
        edges = np.count_nonzero(graph.successors.sources <= graph.successors.targets)
        links = f"{edges:,} edges, undirected"
    task = []
    if network.budget is None or network.k < len(graph) - len(network.excluded):
        task.append(f"k = {network.k}")
    if network.d < MAX_NODES or not network.is_cascade:
        task.append(f"d = {network.d}")
    for word, nodes in ("forced", network.forced), ("excluded", network.excluded):
        if len(nodes):
            task.append(f"{len(nodes):,} {word}")
    parts = [f"{len(graph):,} nodes, {links}", ", ".join(task), *network.notes]
    return "; ".join(filter(None, parts))


def split_list(text: str) -> tuple[str, ...]:
    """Splits a list that arrives as one string, as that of `--set problem.force=Ann,Bob` does."""
    return tuple(part.strip() for part in text.split(","))


def _find(graph: Graph, key: str, labels: Iterable[object]) -> Nodes:
    nodes = []
    for given in labels:
        is_list = isinstance(given, str) and graph.find(given) is None
        for label in split_list(str(given)) if is_list else [given]:
            if (node := graph.find(label)) is None:
                raise InputError(f"problem.{key}: {graph.unknown(label)}")
            nodes.append(node)
    return np.unique(np.array(nodes, np.int32))


def _with_probabilities(graph: Graph, options: "KdDSP") -> Graph:
    if options.probability is None or options.layout.probability:
        return graph
    if isinstance(options.probability, str):
        heads = graph.successors.targets
        return attrs.evolve(graph, probabilities=1 / np.bincount(heads)[heads])
    return attrs.evolve(graph, probabilities=np.full(graph.arcs, options.probability))


def _with_attributes(network: Network, options: "KdDSP", arcs: ArcList) -> Network:
    """A graph's own attributes apply only if asked for, since `value` may mean anything."""
    graph, notes, unused = network.graph, list(arcs.notes), list(arcs.unused)
    given = options.attributes
    is_own = given is True or (given is None and options.budget is not None and arcs.attributes)
    amounts: dict[str, Weights] = {}
    if is_own or not (given is None or given is False):
        amounts, titles = read_attributes(arcs.attributes if is_own else given, graph)
        unused += [f"{title[:30]!r} of the attributes" for title in titles]
    unused += [f"the nodes' own {role!r}" for role in arcs.attributes if role not in amounts]
    if options.probability is not None:
        column = options.layout.probability
        chance = "1 / in-degree" if isinstance(options.probability, str) else options.probability
        notes.append(f"cascade with probability {f'from {column!r}' if column else chance}")
    if "value" in amounts:
        values = Amounts.of(amounts["value"], MOST_VALUE_TICKS)
        network = attrs.evolve(network, values=values)
        notes.append(f"total value {values.shown(values.ticks.sum()):,.12g}")
        if missing := np.count_nonzero(np.isnan(amounts["value"])):
            notes.append(f"nodes with no value count as 0: {missing:,}")
    if "cost" in amounts:
        network = attrs.evolve(network, costs=Amounts.of(amounts["cost"], MOST_COST_TICKS))
        unpriced = np.flatnonzero(np.isnan(amounts["cost"])).astype(np.int32)
        for node in np.intersect1d(unpriced, network.forced)[:1]:
            raise InputError(f"node {graph.labels[node]!r} is forced, but has no cost")
        if len(unpriced):
            network = attrs.evolve(network, excluded=np.union1d(network.excluded, unpriced))
            notes.append(f"nodes with no cost are excluded: {len(unpriced):,}")
    if options.budget is not None:
        network = _with_budget(network, options.budget)
        notes.insert(0, f"budget {options.budget:,.12g}")
    if unused:
        rest = f", and {len(unused) - MOST_LISTED:,} more" if len(unused) > MOST_LISTED else ""
        notes.append(f"unused: {', '.join(unused[:MOST_LISTED])}{rest}")
    return attrs.evolve(network, notes=tuple(notes))


def _with_budget(network: Network, budget: float) -> Network:
    if not (costs := network.costs):
        raise InputError(
            "problem.budget needs costs: set problem.attributes to a table of node, cost"
        )
    ticks = math.floor(Fraction(budget) * BUDGET_TOLERANCE / costs.unit)
    if (spent := costs.ticks[network.forced].sum()) > ticks:
        price = costs.shown(spent)
        raise InputError(f"the forced nodes cost {price:.12g}, but the budget is {budget:.12g}")
    network = attrs.evolve(network, budget=float(min(ticks, int(costs.ticks.sum()))))
    if not len(network.forced) and not network.free.any():
        raise InputError(f"the budget of {budget:.12g} buys no node that can be picked")
    return network
