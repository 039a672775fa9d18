"""Directed graphs in compressed rows."""

from collections.abc import Hashable, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from heurion.errors import InputError
from heurion.io.cells import tidy
from heurion.problems.kddsp._lists import select, spread, sums, transpose

Nodes = NDArray[np.int32]
"""Nodes by their number, which counts from 0. Only files and results use labels."""
Weights = NDArray[np.float64]

MAX_NODES = 10_000_000
MAX_ARCS = 30_000_000


def no_nodes() -> Nodes:
    """Returns an empty list of nodes."""
    return np.empty(0, np.int32)


@attrs.frozen(eq=False)
class Adjacency:
    """A list for each row: row `v` is `targets[offsets[v]:offsets[v + 1]]`."""

    offsets: Nodes
    targets: Nodes

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Nodes:
        return self.targets[self.offsets[row] : self.offsets[row + 1]]

    @property
    def degrees(self) -> Nodes:
        """The length of each row."""
        return np.diff(self.offsets)

    @property
    def sources(self) -> Nodes:
        """The row of each entry of `targets`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.degrees)

    def transposed(self, rows: int) -> Self:
        """Returns, for each of `rows` targets, the rows that list it, in ascending order."""
        return type(self)(*transpose(self.offsets, self.targets, rows))

    def select(self, rows: Nodes, names: Nodes) -> Self:
        """Returns these rows, with each target renamed. A negative name drops the target."""
        return type(self)(*select(self, rows, names))

    def sums(self, values: Weights) -> Weights:
        """Returns, for each row, the sum of the values of its targets."""
        return sums(self.offsets, self.targets, values)

    def spread(self, values: Weights, count: int) -> Weights:
        """Returns, for each of `count` targets, the sum of the values of the rows that list it."""
        return spread(self.offsets, self.targets, values, count)

    def fold(self, operation: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        """Returns, for each row, `operation` over the values of its targets; 0 for an empty row."""
        folded = np.zeros(len(self), values.dtype)
        filled = self.degrees > 0
        folded[filled] = operation.reduceat(values.take(self.targets), self.offsets[:-1][filled])
        return folded


@attrs.frozen(eq=False)
class Graph:
    """Labelled nodes, and the arcs between them."""

    labels: Sequence[Hashable]
    successors: Adjacency
    directed: bool = True
    """If not, each edge is held as two arcs."""
    probabilities: Weights | None = None
    """For each arc, in the order of `successors.targets`, the chance that influence passes."""
    aliases: Sequence[Hashable] = ()
    """The ids of nodes that go by other labels. They name the nodes too."""

    @classmethod
    def from_arcs(
        cls,
        labels: Sequence[Hashable],
        tails: ArrayLike,
        heads: ArrayLike,
        directed: bool = True,
        probabilities: Weights | None = None,
    ) -> Self:
        """Returns the graph in which repeated arcs merge and self-loops stay, as in networkx."""
        keys = np.asarray(tails, np.int64) << 32 | np.asarray(heads, np.int64)
        if not directed:
            keys = np.concatenate([keys, keys << 32 | keys >> 32])
        if probabilities is not None:
            probabilities = np.resize(probabilities, len(keys))[keys.argsort()]
        keys.sort()
        is_first = np.diff(keys, prepend=-1) != 0
        if probabilities is not None:
            for key in keys[1:][~is_first[1:] & (np.diff(probabilities) != 0)][:1].tolist():
                ends = f"from {labels[key >> 32]!r} to {labels[key & 0xFFFFFFFF]!r}"
                raise InputError(f"the arc {ends} has two probabilities; give it one row")
            probabilities = probabilities[is_first]
        keys = keys[is_first]
        offsets = np.searchsorted(keys, np.arange(len(labels) + 1, dtype=np.int64) << 32)
        arcs = Adjacency(offsets.astype(np.int32), keys.astype(np.int32))
        return cls(labels, arcs, directed, probabilities)

    def __len__(self) -> int:
        return len(self.successors)

    @property
    def arcs(self) -> int:
        """The number of arcs."""
        return len(self.successors.targets)

    @cached_property
    def predecessors(self) -> Adjacency:
        """The same arcs, listed by their heads."""
        return self.successors.transposed(len(self)) if self.directed else self.successors

    def find(self, label: object) -> int | None:
        """Returns the node with this label, or else the one whose label is written the same way."""
        try:
            return self._numbers[label]
        except (KeyError, TypeError):
            return self._spellings.get(_spelled(label))

    def unknown(self, label: object) -> str:
        """Returns the message for a label that no node has, with the nearest that one has."""
        start = str(label)[:1].casefold()
        similar = (name for name in map(str, self.labels) if name[:1].casefold() == start)
        near = get_close_matches(str(label), list(islice(similar, 20_000)), 1, 0.8)
        return f"the graph has no node {label!r}" + (f"; did you mean {near[0]!r}?" if near else "")

    @cached_property
    def _numbers(self) -> dict[object, int]:
        return {label: node for node, label in enumerate(self.labels)}

    @cached_property
    def _spellings(self) -> dict[str, int]:
        names = self.aliases, self.labels
        return {_spelled(name): node for each in names for node, name in enumerate(each)}


def _spelled(label: object) -> str:
    """Returns a label as tidy text that survives JSON, which turns tuples into lists."""
    if isinstance(label, tuple | list):
        return f"({', '.join(map(_spelled, label))})"
    return tidy(str(label))
