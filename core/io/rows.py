"""Lines of whole numbers, read at the speed of memory."""

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.io._scanner import fill


@attrs.frozen(eq=False)
class Rows:
    """Rows of whole numbers, which may differ in length."""

    values: NDArray[np.int64]
    first: NDArray[np.int64]
    """Row `r` holds the values from `first[r]` up to `first[r + 1]`."""
    line: NDArray[np.int64]
    """Each row's line in the file, from 1."""
    stop: int
    """The offset of the first line that is not a row, or the size of the data."""
    stop_line: int
    overflowed: bool = False
    """Whether there were more numbers than the limit, in which case none is kept."""

    def __len__(self) -> int:
        return len(self.line)

    @property
    def widths(self) -> NDArray[np.int64]:
        """The count of numbers in each row."""
        return np.diff(self.first)

    def line_of(self, position: int) -> int:
        """Returns the line of `values[position]`."""
        return int(self.line[np.searchsorted(self.first, position, side="right") - 1])


def scan(data: bytes, offset: int = 0, *, limit: int) -> Rows:
    """Reads rows from `Source.utf8` up to a line with anything but whole numbers on it.

    Empty lines and comments (from # or %) are skipped.
    """
    how = (data, offset, line_at(data, offset), limit)
    # Counting first makes a refusal cost no memory.
    count, rows, stop, stop_line = fill(*how, None, None, None)
    if count > limit:
        nothing = np.zeros(0, np.int64)
        return Rows(nothing, np.zeros(1, np.int64), nothing, stop, stop_line, overflowed=True)
    values, first, line = (np.empty(size, np.int64) for size in (count, rows + 1, rows))
    fill(*how, values, first, line)
    first[rows] = count
    return Rows(values, first, line, stop, stop_line)


def line_at(data: bytes, offset: int) -> int:
    """Returns the line, from 1, on which the byte at this offset stands."""
    return data.count(b"\n", 0, offset) + 1
