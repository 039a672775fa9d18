"""Graphs from Python: networkx graphs, data frames and pairs of nodes."""

import sys
from collections.abc import Hashable, Iterable
from itertools import chain
from typing import Any

import attrs
import numpy as np

from heurion.errors import InputError
from heurion.problems.kddsp.readers.amounts import from_objects
from heurion.problems.kddsp.readers.arcs import ArcList, Layout, require_size
from heurion.problems.kddsp.readers.headers import Ends, place_of, which_columns

ROLES = ("cost", "value")
"""The attributes of nodes that have a meaning."""
GAPS = {"None", "nan", "<NA>", "NaT"}
"""How missing values print. Not all of them can be compared."""


def adopt(given: Any, layout: Layout) -> ArcList:
    """Returns the arcs of a networkx graph, a data frame or pairs of nodes."""
    if is_networkx(given):
        return from_networkx(given, layout)
    if hasattr(given, "columns"):
        return _from_frame(given, layout)
    layout.probability_column([])
    return _from_pairs(given)


def is_networkx(given: object) -> bool:
    """Tells a networkx graph without importing networkx, which its owner has done."""
    networkx = sys.modules.get("networkx")
    return networkx is not None and isinstance(given, networkx.Graph)


def from_networkx(graph: Any, layout: Layout) -> ArcList:
    """Returns the nodes and edges of a networkx graph, in its order."""
    require_size(len(graph))
    numbers = {label: node for node, label in enumerate(graph)}
    ends = np.fromiter(map(numbers.__getitem__, chain.from_iterable(graph.edges())), np.int32)
    fields = [data for _, _, data in graph.edges(data=True) if data]
    keys = [key for key in dict.fromkeys(chain.from_iterable(fields)) if key != "id"]
    arcs = ArcList(list(numbers), ends.reshape(-1, 2), mutual=not graph.is_directed())
    if (place := layout.probability_column([str(key) for key in keys])) is not None:
        cells = [cell for _, _, cell in graph.edges(data=keys.pop(place))]
        arcs.probabilities = from_objects(cells, "probability")
    arcs.unused, arcs.attributes = [repr(str(key)[:30]) for key in keys], node_columns(graph, graph)
    return arcs


def node_columns(graph: Any, labels: Iterable[Hashable]) -> dict[str, dict[Hashable, Any]]:
    """Returns the costs and values that the nodes of a networkx graph have, under these labels."""
    nodes = list(zip(labels, graph.nodes.values(), strict=True))
    columns = {role: {n: f[role] for n, f in nodes if f.get(role) is not None} for role in ROLES}
    return {role: column for role, column in columns.items() if column}


def _from_frame(frame: Any, layout: Layout) -> ArcList:
    keys = list(frame.columns)
    titles = [str(key).strip() for key in keys]
    ends = Ends.find(titles, layout.columns)
    if ends is None and (layout.columns or len(keys) != 2):
        raise which_columns(titles)
    tail, head = attrs.astuple(ends or Ends())
    for key in keys[tail], keys[head]:
        if keys.count(key) > 1:
            raise InputError(f"several columns are named {key!r}; give each a name of its own")
    arcs = _from_pairs(zip(frame[keys[tail]], frame[keys[head]], strict=True))
    if (kind := place_of("type", titles)) is not None:
        arcs.mutual = np.array([str(cell).lower() == "undirected" for cell in frame[keys[kind]]])
    if (chance := layout.probability_column(titles)) is not None:
        arcs.probabilities = from_objects(list(frame[keys[chance]]), "probability")
    used, arcs.titles = (tail, head, kind, chance), (titles[tail], titles[head])
    arcs.unused = [repr(title) for at, title in enumerate(titles) if at not in used]
    return arcs


def _from_pairs(given: Any) -> ArcList:
    numbers: dict[Hashable, int] = {}
    ends = []
    try:
        for pair in given.tolist() if hasattr(given, "tolist") else given:
            tail, head = [pair] if isinstance(pair, str) else pair  # "ab" is no arc from a to b
            ends += [numbers.setdefault(tail, len(numbers)), numbers.setdefault(head, len(numbers))]
    except (TypeError, ValueError):
        expected = "expected a networkx graph, a data frame or pairs of nodes"
        raise InputError(f"{expected}, not this {type(given).__name__}") from None
    for label, node in numbers.items():
        if not isinstance(label, str | int) and str(label) in GAPS:
            arc = ends.index(node) // 2 + 1
            raise InputError(f"arc {arc} needs two nodes, and {label} is none")
    return ArcList(list(numbers), np.array(ends, np.int32).reshape(-1, 2))
