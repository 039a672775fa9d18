"""What every reader yields: arcs between labelled nodes, before the user's options apply."""

import re
from collections.abc import Hashable, Sequence
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.errors import InputError
from heurion.problems.kddsp.graph import MAX_ARCS, MAX_NODES, Graph

Pairs = NDArray[np.integer[Any]]
"""A row an arc: its tail, then its head."""

WHOLE_NUMBER = re.compile(r"(?:0|-?[1-9][0-9]{0,17})(?:\.0)?")
"""007 is another name than 7, but 7.0 is how pandas writes 7 in a column that has had gaps."""


def admit(nodes: int = 0, arcs: int = 0, line: int | None = None) -> None:
    for count, limit, what in ((nodes, MAX_NODES, "nodes"), (arcs, MAX_ARCS, "arcs")):
        if count > limit:
            raise InputError(f"the graph exceeds the limit of {limit:,} {what}", line=line)


@attrs.frozen(eq=False)
class ArcList:
    labels: Sequence[Hashable]
    pairs: Pairs
    mutual: NDArray[np.bool_] | bool = False
    """Whether the input declares all arcs undirected, or which ones."""
    headings: tuple[str, str] | None = None
    """Of a table's columns of tails and heads."""

    @classmethod
    def of_numbers(cls, pairs: Pairs, mutual: bool = False) -> Self:
        """Nodes that are labelled by whole numbers. They are taken in ascending order."""
        if pairs.size and pairs.min() >= 0 and pairs.max() < 4 * pairs.size:  # no need to sort
            used = np.zeros(pairs.max() + 1, bool)
            used[pairs] = True
            labels, nodes = np.flatnonzero(used), (used.cumsum(dtype=np.int32) - 1)[pairs]
        else:
            labels, nodes = np.unique(pairs, return_inverse=True)
        admit(len(labels))
        return cls(labels.tolist(), nodes.reshape(-1, 2), mutual)

    @classmethod
    def of_names(cls, names: list[str], ends: Sequence[int], mutual: Sequence[int]) -> Self:
        """`ends` indexes `names`, with tails and heads in turn. Equal names are one node."""
        labels: list[Hashable]
        if all(map(WHOLE_NUMBER.fullmatch, names)):  # as `of_numbers` would have them
            numbers = [int(name.removesuffix(".0")) for name in names]
            unique, places = np.unique(np.array(numbers, np.int64), return_inverse=True)
            labels = unique.tolist()
        else:
            known: dict[Hashable, int] = {}
            places = np.array([known.setdefault(name, len(known)) for name in names])
            labels = list(known)
        pairs = places.astype(np.int32)[np.asarray(ends, np.int32)].reshape(-1, 2)
        return cls(labels, pairs, np.array(mutual, bool))

    def graph(self, directed: bool | None, reverse: bool) -> Graph:
        admit(len(self.labels), len(self.pairs))
        if not self.labels:
            raise InputError("the graph has no nodes")
        pairs = self.pairs[:, ::-1] if reverse else self.pairs
        if directed is None:
            directed = not (np.any(self.mutual) and np.all(self.mutual))
            if directed and np.any(self.mutual):
                pairs = np.concatenate([pairs, pairs[self.mutual, ::-1]])
        return Graph.from_arcs(self.labels, pairs[:, 0], pairs[:, 1], directed)
