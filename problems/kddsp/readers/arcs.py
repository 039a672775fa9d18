"""What every reader returns: arcs between labelled nodes, before the user's options apply."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.errors import InputError
from heurion.problems.kddsp.graph import MAX_ARCS, MAX_NODES, Graph, Weights
from heurion.problems.kddsp.readers.headers import place_of

Pairs = NDArray[np.integer[Any]]
"""One row for each arc: its tail, then its head."""

WHOLE_NUMBER = re.compile(r"(?:0|-?[1-9][0-9]{0,17})(?:\.0)?")
"""007 is another name than 7, but 7.0 is how pandas writes 7 in a column that has had gaps."""


def require_size(nodes: int = 0, arcs: int = 0) -> None:
    """Raises if a graph of this size is past the limits."""
    for count, limit, what in ((nodes, MAX_NODES, "nodes"), (arcs, MAX_ARCS, "arcs")):
        if count > limit:
            raise InputError(f"the graph exceeds the limit of {limit:,} {what}")


@attrs.frozen
class Layout:
    """What the user says of the input's columns."""

    header: bool | None = None
    columns: tuple[str, ...] = ()
    probability: str | None = None
    """The name of the column of probabilities."""

    def probability_column(self, names: Sequence[str]) -> int | None:
        """Returns the place of the column of probabilities among these, if one is asked for."""
        if self.probability is None:
            return None
        if (place := place_of(self.probability, names)) is None:
            raise InputError(
                f"problem.probability is a number, in-degree or a column of the arcs, but they have"
                f" no column {self.probability!r}; they have: {', '.join(names[:12]) or 'none'}"
            )
        return place


@attrs.define(eq=False)
class ArcList:
    """Arcs in the order of the input, repeated ones included. A reader fills it in step by step."""

    labels: Sequence[Hashable]
    pairs: Pairs
    mutual: NDArray[np.bool_] | bool = False
    """Whether the input declares all arcs undirected, or which ones."""
    titles: tuple[str, str] | None = None
    """Those of a table's columns of tails and heads."""
    unused: Sequence[str] = ()
    """The parts of the input that were left out, in words for the summary."""
    notes: Sequence[str] = ()
    """What else the summary should say."""
    probabilities: Weights | None = None
    attributes: Mapping[str, Mapping[Hashable, Any]] = attrs.field(factory=dict)
    """The `cost` and `value` that the input gives to nodes, by their labels."""
    aliases: Sequence[Hashable] = ()
    """The ids of nodes that go by other labels."""

    @classmethod
    def of_numbers(cls, pairs: Pairs) -> Self:
        """Returns the arcs between nodes that are labelled by these numbers, in ascending order."""
        if pairs.size and pairs.min() >= 0 and pairs.max() < 4 * pairs.size:  # no need to sort
            used = np.zeros(pairs.max() + 1, bool)
            used[pairs] = True
            labels, nodes = np.flatnonzero(used), (used.cumsum(dtype=np.int32) - 1)[pairs]
        else:
            labels, nodes = np.unique(pairs, return_inverse=True)
        require_size(len(labels))
        return cls(labels.tolist(), nodes.reshape(-1, 2))

    @classmethod
    def of_names(cls, names: list[str], pairs: Pairs) -> Self:
        """Returns the arcs between these places in `names`. Equal names are one node."""
        if all(map(WHOLE_NUMBER.fullmatch, names)):  # as `of_numbers` would have them
            numbers = [int(name.removesuffix(".0")) for name in names]
            unique, places = np.unique(np.array(numbers, np.int64), return_inverse=True)
            return cls(unique.tolist(), places[pairs])
        if len(set(names)) == len(names):
            return cls(names, pairs)
        known: dict[str, int] = {}
        places = np.array([known.setdefault(name, len(known)) for name in names])
        return cls(list(known), places[pairs])

    def with_entries(self, entries: Weights, layout: Layout) -> Self:
        """Takes the entries of a matrix as the column `weight`."""
        if layout.probability_column(["weight"]) is not None:
            return attrs.evolve(self, probabilities=entries)
        return attrs.evolve(self, unused=["'weight'"] if (entries != 1).any() else [])

    def graph(self, directed: bool | None, reverse: bool) -> Graph:
        """Returns the graph. With `directed` None, each arc is what the input declares."""
        require_size(len(self.labels), len(self.pairs))
        if not self.labels:
            raise InputError("the graph has no nodes")
        pairs, chances = self.pairs[:, ::-1] if reverse else self.pairs, self.probabilities
        if chances is not None and len(wrong := np.flatnonzero(~((chances >= 0) & (chances <= 1)))):
            tail, head = (self.labels[node] for node in self.pairs[wrong[0]])
            found = "none" if np.isnan(chances[wrong[0]]) else f"{chances[wrong[0]]:g}"
            arc = f"the arc from {tail!r} to {head!r}"
            raise InputError(f"{arc} needs a probability from 0 to 1, and has {found}")
        if directed is None:
            directed = not (np.any(self.mutual) and np.all(self.mutual))
            if directed and np.any(self.mutual):
                pairs = np.concatenate([pairs, pairs[self.mutual, ::-1]])
                chances = None if chances is None else np.append(chances, chances[self.mutual])
        graph = Graph.from_arcs(self.labels, pairs[:, 0], pairs[:, 1], directed, chances)
        return attrs.evolve(graph, aliases=self.aliases)
