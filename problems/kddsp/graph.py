"""Directed graphs in compressed rows, and the instance that a graph makes with k and d."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from heurion.problems.kddsp._reach import Reach, transpose

Nodes = NDArray[np.int32]
"""Nodes by their number, which counts from 0. Only files and results use labels."""

MAX_NODES = 10_000_000
MAX_ARCS = 30_000_000


def no_nodes() -> Nodes:
    return np.empty(0, np.int32)


@attrs.frozen(eq=False)
class Adjacency:
    """One list a row: row `v` is `targets[offsets[v]:offsets[v + 1]]`."""

    offsets: Nodes
    targets: Nodes

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Nodes:
        return self.targets[self.offsets[row] : self.offsets[row + 1]]

    @property
    def degrees(self) -> Nodes:
        return np.diff(self.offsets)

    def transposed(self, rows: int) -> Self:
        """For each of `rows` targets, the rows that list it, in ascending order."""
        return type(self)(*transpose(self.offsets, self.targets, rows))

    def fold(self, operation: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        """For each row, `operation` over the values of its targets; 0 for an empty row."""
        folded = np.zeros(len(self), values.dtype)
        filled = self.degrees > 0
        folded[filled] = operation.reduceat(values.take(self.targets), self.offsets[:-1][filled])
        return folded


@attrs.frozen(eq=False)
class Graph:
    labels: Sequence[Hashable]
    successors: Adjacency
    directed: bool = True
    """If not, each edge is held as two arcs."""

    @classmethod
    def from_arcs(
        cls, labels: Sequence[Hashable], tails: ArrayLike, heads: ArrayLike, directed: bool = True
    ) -> Self:
        """Repeated arcs merge and self-loops stay, as in networkx."""
        keys = np.asarray(tails, np.int64) << 32 | np.asarray(heads, np.int64)
        if not directed:
            keys = np.concatenate([keys, keys << 32 | keys >> 32])
        keys.sort()
        keys = keys[np.diff(keys, prepend=-1) != 0]
        offsets = np.searchsorted(keys, np.arange(len(labels) + 1, dtype=np.int64) << 32)
        return cls(labels, Adjacency(offsets.astype(np.int32), keys.astype(np.int32)), directed)

    def __len__(self) -> int:
        return len(self.successors)

    @property
    def arcs(self) -> int:
        return len(self.successors.targets)

    @cached_property
    def predecessors(self) -> Adjacency:
        return self.successors.transposed(len(self)) if self.directed else self.successors

    def find(self, label: object) -> int | None:
        """The node with this label, or else the one whose label is written the same way."""
        try:
            return self._numbers[label]
        except (KeyError, TypeError):
            return self._spellings.get(_spelled(label))

    @cached_property
    def _numbers(self) -> dict[object, int]:
        return {label: node for node, label in enumerate(self.labels)}

    @cached_property
    def _spellings(self) -> dict[str, int]:
        return {_spelled(label): node for node, label in enumerate(self.labels)}


def _spelled(label: object) -> str:
    """A label as text that survives JSON, which turns tuples into lists."""
    if isinstance(label, tuple | list):
        return f"({', '.join(map(_spelled, label))})"
    return str(label)


@attrs.frozen(eq=False)
class Network:
    """An instance: pick at most `k` nodes, to have the most nodes within `d` arcs of them."""

    graph: Graph
    k: int
    """At most the number of nodes that may be picked. Forced nodes count toward it."""
    d: int
    forced: Nodes = attrs.field(factory=no_nodes)
    excluded: Nodes = attrs.field(factory=no_nodes)
    """These cannot be picked, but they count when reached and pass influence on."""
    direction: str = "directed"
    """How the input's arcs were taken, for the summary."""
    notes: tuple[str, ...] = ()
    """What else the summary says of the input, such as the columns that were left out."""

    @property
    def free(self) -> NDArray[np.bool_]:
        """Which nodes are left to the search."""
        free = np.ones(len(self.graph), bool)
        free[self.forced] = free[self.excluded] = False
        return free

    def forward(self) -> Reach:
        """Finds the nodes that given nodes influence: I_d of Eq. 1. One thread at a time."""
        return Reach(self.graph.successors, self.graph.predecessors, self.d)

    def backward(self) -> Reach:
        """Finds the nodes that influence given nodes."""
        return Reach(self.graph.predecessors, self.graph.successors, self.d)
