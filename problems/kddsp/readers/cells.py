"""Chosen columns of an edge list, which may have millions of rows."""

import re
from typing import Self

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.errors import InputError
from heurion.io.cells import tidy
from heurion.problems.kddsp.graph import MAX_NODES, Weights
from heurion.problems.kddsp.readers._cells import Scanner
from heurion.problems.kddsp.readers.amounts import from_texts
from heurion.problems.kddsp.readers.arcs import require_size

QUOTE = re.compile('^"|"("?)')
"""Within quotes, a doubled quotation mark stands for one."""


@attrs.frozen(eq=False)
class Cells:
    """Some columns of a text, with a row of `codes` for each of its rows."""

    codes: NDArray[np.int64]
    """Places in `texts`, or the cells themselves if all are whole numbers."""
    texts: list[str]
    """Tidied, which may have made some equal. It is empty if all cells are whole numbers."""
    lines: NDArray[np.int32]
    widths: NDArray[np.int32]
    """The number of cells in each whole row."""
    comments: int
    """The number of comment lines among the rows."""

    @classmethod
    def read(cls, data: bytes, offset: int, delimiter: str, *columns: int) -> Self:
        """Reads one column, or the two that hold the nodes, from this offset on."""
        rows = data.count(b"\n", offset) + 1
        require_size(arcs=rows - 1)
        for most_texts in (0, rows if len(columns) == 1 else min(MAX_NODES, 2 * rows)):
            scanner = Scanner(data, offset, delimiter)
            if found := scanner.scan(np.array(columns, np.int32), rows, most_texts):
                break
        else:
            raise InputError(f"the graph exceeds the limit of {MAX_NODES:,} nodes")
        if line := scanner.open_quote:
            raise InputError("a quotation mark is opened here and never closed", line=line)
        texts = scanner.texts() if most_texts else []
        if '"' in (joined := "|".join(texts)) or tidy(joined) != joined:  # one look at them all
            texts = [tidy(QUOTE.sub(r"\1", text) if text[:1] == '"' else text) for text in texts]
        return cls(found[0], texts, found[1], found[2], scanner.comments)

    def without(self, rows: NDArray[np.bool_]) -> Self:
        """Returns the other rows, with only the texts that they use."""
        if not rows.any():
            return self
        codes, texts = self.codes[~rows], self.texts
        if texts:
            used, places = np.unique(codes, return_inverse=True)
            codes, texts = places.reshape(codes.shape), [texts[code] for code in used]
        return type(self)(codes, texts, self.lines[~rows], self.widths[~rows], self.comments)

    def amounts(self, delimiter: str | None, what: str) -> Weights:
        """Returns the first column as numbers, with NaN for an empty cell."""
        if not self.texts:
            return self.codes[:, 0].astype(float)
        return from_texts(self.texts, delimiter, what, self.error)[self.codes[:, 0]]

    def error(self, cause: str, text: str) -> InputError:
        """Returns an error at the first row that holds this text."""
        holds = np.array([other == text for other in self.texts])[self.codes].any(axis=1)
        return InputError(cause, line=int(self.lines[holds.argmax()]))
