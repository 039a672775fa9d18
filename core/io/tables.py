"""CSV files and workbooks, as rows of text. What the rows mean is up to each reader."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import attrs

from heurion.errors import InputError
from heurion.io.files import Source

Row = tuple[int, list[str]]
"""A line's number from 1, and its cells without the spaces around them."""

DELIMITERS = "\t;,| "
"""From the least likely to occur inside a cell."""
SAMPLE_BYTES, SAMPLE_LINES, SAMPLE_WIDTH = 2**16, 20, 200
MAX_ROWS = 2**20
"""A worksheet's, as in Excel."""


@attrs.frozen
class Sheet:
    """A worksheet, or a text file, as rows of text."""

    place: str
    """What messages call it: the file, and within a workbook the sheet."""
    rows: Callable[[], Iterator[Row]]
    """Yields the rows that are not empty."""
    name: str = ""
    delimiter: str | None = None
    """That of a text file."""
    hidden: frozenset[int] = frozenset()
    """The lines that a spreadsheet does not show. They are read, and the reader should say so."""

    def error(self, cause: str, line: int | None = None) -> InputError:
        """Returns an error on this sheet."""
        return InputError(cause, self.place, line)


def is_workbook(source: Source) -> bool:
    """Tells whether a file is a workbook, by its content or its name."""
    return source.data.startswith(b"PK\x03\x04") or source.suffix in (".xlsx", ".xls", ".ods")


def sheets(source: Source, is_header: Callable[[str], bool] | None = None) -> list[Sheet]:
    """Returns a workbook's sheets, or a text file as one. With no delimiter it has one column.

    A reader that knows its header by sight says so with `is_header`, since that line shows the
    delimiter best: it has no decimal comma, and no title or note is mistaken for it.
    """
    if is_workbook(source):
        from heurion.io.workbooks import worksheets

        return worksheets(source)
    lines = [line[:SAMPLE_WIDTH].strip(" ") for line in first_lines(source) if line.strip()]
    header = next(filter(is_header, lines), None) if is_header else None
    sniffer = csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)
    # Quotes would sway the sniffer towards whatever stands next to one.
    sample = re.sub(r'"[^"]*"', "x", header or "\n".join(lines[1:][-SAMPLE_LINES:] or lines))
    sample = re.sub(" +", " ", sample)  # columns may be aligned
    try:
        delimiter = sniffer.sniff(sample, DELIMITERS).delimiter
    except csv.Error:
        if re.search("[\t;,|]", sample):
            raise source.error("cannot tell what separates the columns; use commas") from None
        delimiter = ","
    rows = partial(_rows, source.name, source.utf8, delimiter)
    return [Sheet(source.name, rows, delimiter=delimiter)]


def split_line(line: str) -> list[str]:
    """Splits a line whose delimiter is not known yet, well enough to tell a header."""
    cells = re.split(r"[\t;,|]", line)
    return [cell.strip(" \"'") for cell in (cells if len(cells) > 1 else line.split())]


def first_lines(source: Source) -> list[str]:
    """Returns the whole lines within the first `SAMPLE_BYTES` of a text file."""
    lines = source.utf8[:SAMPLE_BYTES].decode(errors="ignore").split("\n")
    return lines[:-1] if len(source.utf8) > SAMPLE_BYTES and len(lines) > 1 else lines


def _rows(file: str, utf8: bytes, delimiter: str) -> Iterator[Row]:
    text = io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8")
    # An open quote swallows the rest of the file, and with it this last, empty line.
    reader = csv.reader(chain(text, ["\n"]), delimiter=delimiter, skipinitialspace=True)
    line, held = 1, None
    try:
        for cells in reader:
            if held and any(held[1]):
                yield held
            held, line = (line, list(map(str.strip, cells))), reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{error}; is a quotation mark left open?", file, line) from None
    if held and held[1]:
        raise InputError("a quotation mark is opened here and never closed", file, held[0])
