"""Graphs from Python: networkx graphs, data frames and pairs of nodes."""

import sys
from collections.abc import Hashable
from itertools import chain
from typing import Any

import attrs
import numpy as np

from heurion.errors import InputError
from heurion.problems.kddsp.readers.arcs import ArcList, admit
from heurion.problems.kddsp.readers.headers import Columns, which_columns

GAPS = {"None", "nan", "<NA>", "NaT"}
"""How missing values print. Not all of them can be compared."""


def adopt(given: Any, names: tuple[str, ...]) -> ArcList:
    """`names` are the user's headings for the tails and heads of a data frame."""
    if is_networkx(given):
        return from_networkx(given)
    if hasattr(given, "columns"):
        return _from_frame(given, names)
    return _from_pairs(given)


def is_networkx(given: object) -> bool:
    networkx = sys.modules.get("networkx")  # whoever has such a graph has imported it
    return networkx is not None and isinstance(given, networkx.Graph)


def from_networkx(graph: Any) -> ArcList:
    admit(len(graph))
    numbers = {label: node for node, label in enumerate(graph)}
    ends = np.fromiter(map(numbers.__getitem__, chain.from_iterable(graph.edges())), np.int32)
    return ArcList(list(numbers), ends.reshape(-1, 2), not graph.is_directed())


def _from_frame(frame: Any, names: tuple[str, ...]) -> ArcList:
    keys = list(frame.columns)
    headings = [str(key).strip() for key in keys]
    columns = Columns.named(headings, names)
    if columns is None and (names or len(keys) != 2):
        raise InputError(which_columns(headings))
    columns = columns or Columns()
    for key in keys[columns.tail], keys[columns.head]:
        if keys.count(key) > 1:
            raise InputError(f"several columns are named {key!r}; give each a name of its own")
    arcs = _from_pairs(zip(frame[keys[columns.tail]], frame[keys[columns.head]], strict=True))
    if columns.kind is not None:
        mutual = [str(kind).lower() == "undirected" for kind in frame[keys[columns.kind]]]
        arcs = attrs.evolve(arcs, mutual=np.array(mutual, bool))
    return attrs.evolve(arcs, headings=(headings[columns.tail], headings[columns.head]))


def _from_pairs(given: Any) -> ArcList:
    numbers: dict[Hashable, int] = {}
    try:
        pairs = given.tolist() if hasattr(given, "tolist") else given
        ends = [numbers.setdefault(end, len(numbers)) for pair in pairs for end in _ends(pair)]
    except (TypeError, ValueError):
        kind = type(given).__name__
        raise InputError(
            f"expected a networkx graph, a data frame or pairs of nodes, not this {kind}"
        ) from None
    for label, node in numbers.items():
        if not isinstance(label, str | int) and str(label) in GAPS:
            raise InputError(
                f"arc {ends.index(node) // 2 + 1} needs two nodes, and {label} is none"
            )
    return ArcList(list(numbers), np.array(ends, np.int32).reshape(-1, 2))


def _ends(pair: Any) -> tuple[Hashable, Hashable]:
    if isinstance(pair, str):  # "ab" would pass for an arc from a to b
        raise TypeError
    tail, head = pair
    return tail, head
