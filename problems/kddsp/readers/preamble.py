"""What the comments above an edge list declare, in the forms of SNAP and KONECT."""

import re

from heurion.errors import InputError
from heurion.problems.kddsp.readers.arcs import require_size

TABLE_ROW = rb'#\w[^\n,;\t]*+[,;\t]|#[,;\t]["\w]|#\w\S*+ ++\S++(?: ++[-+.\d]++)*+ *+\n\s*+\D'
"""A row may start with a hashtag, or with # as the title of row numbers."""
COMMENTS = re.compile(rb"(?:[ \t]*+(?:(?!" + TABLE_ROW + rb")[#%][^\n]*+)?(?:\n|\Z))*+")
KONECT = re.compile(rb"\s*%\s*(sym|asym|bip)\b.*(?:\s*%\s*(\d{1,18})\s+(\d{1,18})\s+\d)?")
SNAP_SIZE = re.compile(rb"#\s*Nodes:\s*(\d{1,18})\s+Edges:\s*(\d{1,18})")
UNDIRECTED = re.compile(rb"(?im)^[ \t]*[#%]+[ \t]*(?:(?:an? )?undirected|sym)\b")


class Preamble:
    """The comments at the top of a text."""

    def __init__(self, data: bytes) -> None:
        self.size = comments.end() if (comments := COMMENTS.match(data)) else 0
        """In bytes."""
        text = data[: min(self.size, 1 << 16)]
        konect, snap = KONECT.match(text), SNAP_SIZE.search(text)
        counts = konect.group(3, 2) if konect else snap.groups() if snap else (0, 0)
        self.nodes, self.arcs = (int(count or 0) for count in counts)
        self.undirected = bool(UNDIRECTED.search(text))
        self.is_bipartite = konect is not None and konect[1] == b"bip"
        self.has_removals = konect is not None and b"dynamic" in konect[0]
        """Whether a third column of -1 removes an edge, as in KONECT's dynamic networks."""
        self.tags = len(re.findall(rb"(?m)^#\w", text))
        """The number of comments that start like a hashtag, and so could be rows."""

    def require_supported(self) -> None:
        """Raises if the declared graph is too large, or bipartite."""
        require_size(self.nodes, self.arcs)
        if self.is_bipartite:
            raise InputError(
                "a bipartite file numbers both its sides from 1; give each node a label of its own"
            )

    def require_all(self, arcs: int) -> None:
        """Raises if fewer arcs were read than declared. Some files count each edge twice."""
        if arcs < self.arcs and 2 * arcs != self.arcs:
            raise InputError(
                f"the file ends after {arcs:,} of the {self.arcs:,} edges that its header declares;"
                " if it was cut on purpose, correct the header"
            )
