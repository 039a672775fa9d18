"""What the comments above an edge list declare: SNAP's, KONECT's and Matrix Market's."""

import re
from typing import Self

import attrs

from heurion.errors import InputError
from heurion.problems.kddsp.readers.arcs import admit

TABLE_ROW = rb'#\w[^\n,;\t]*+[,;\t]|#[,;\t]["\w]'
"""It may start with a hashtag, or with # as the heading of row numbers."""
COMMENTS = re.compile(rb"(?:[ \t]*+(?:(?!" + TABLE_ROW + rb")[#%][^\n]*+)?(?:\n|\Z))*+")

MATRIX_MARKET = re.compile(rb"\s*%+\s*MatrixMarket\b(.*)", re.IGNORECASE)
KONECT = re.compile(rb"\s*%\s*(sym|asym|bip)\b.*(?:\s*%\s*(\d{1,18})\s+(\d{1,18})\s+\d)?")
SNAP_SIZE = re.compile(rb"#\s*Nodes:\s*(\d{1,18})\s+Edges:\s*(\d{1,18})")
UNDIRECTED = re.compile(rb"^[ \t]*[#%]+[ \t]*(?:an? )?undirected\b", re.IGNORECASE | re.MULTILINE)


@attrs.frozen
class Preamble:
    size: int
    """In bytes."""
    undirected: bool = False
    is_matrix: bool = False
    is_bipartite: bool = False
    nodes: int = 0
    arcs: int = 0

    @classmethod
    def of(cls, data: bytes) -> Self:
        comments = COMMENTS.match(data)
        size = comments.end() if comments else 0
        text = data[: min(size, 1 << 16)]
        if banner := MATRIX_MARKET.match(text):
            return cls(size, bool(re.search(rb"symmetric|hermitian", banner[1].lower())), True)
        if konect := KONECT.match(text):
            arcs, nodes = int(konect[2] or 0), int(konect[3] or 0)
            return cls(size, konect[1] == b"sym", False, konect[1] == b"bip", nodes, arcs)
        snap = SNAP_SIZE.search(text)
        nodes, arcs = map(int, snap.groups()) if snap else (0, 0)
        return cls(size, bool(UNDIRECTED.search(text)), nodes=nodes, arcs=arcs)

    @property
    def declares_graph(self) -> bool:
        return self.is_matrix or self.undirected or self.arcs > 0

    def vet(self) -> None:
        admit(self.nodes, self.arcs)
        if self.is_bipartite:
            raise InputError(
                "a bipartite file numbers both its sides from 1; give each node a label of its own"
            )

    def expect(self, arcs: int) -> None:
        """Some lists count an edge twice and list it once."""
        if arcs < self.arcs and 2 * arcs != self.arcs:
            raise InputError(
                f"the file ends after {arcs:,} of the {self.arcs:,} edges that its header declares;"
                " if it was cut on purpose, correct the header"
            )
