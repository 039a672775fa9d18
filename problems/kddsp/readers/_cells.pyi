import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]

class Scanner:
    """One pass over UTF-8 text from an offset. The delimiter " " stands for any run of blanks."""

    comments: int
    """The number of comment lines that were skipped."""
    open_quote: int
    """The line of a quotation mark that was never closed, or 0."""
    def __init__(self, data: bytes, offset: int, delimiter: str) -> None: ...
    def scan(
        self, columns: _Ints, rows: int, most_texts: int
    ) -> tuple[NDArray[np.int64], _Ints, _Ints] | None:
        """Returns the codes of these columns, and the line and width of each row that has cells.

        `rows` is at least the number of lines. A code is a place in `texts`, and more than
        `most_texts` of them give None. With `most_texts` 0 a code is the cell's whole number, and
        any other cell gives None.
        """
    def texts(self) -> list[str]:
        """Returns the distinct cells, with their quotes. The first is the empty one."""
