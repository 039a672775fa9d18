"""Finds an instance's header and its rows of numbers among the text of a benchmark file."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from heurion.errors import InputError, unknown
from heurion.io.files import Source
from heurion.io.rows import Rows, line_at, scan
from heurion.problems.shop.validation import oversize

MAX_NUMBERS = 24_000_000
MAX_LINES = 5_000_000
MAX_PREAMBLE = 2**16
MAX_INSTANCES = 10_000

NUMBERS = re.compile(rb"^[ \t]*+(-?\d[-\d., \t]*+)(?:[#%].*)?$", re.MULTILINE)
HEADER = re.compile(rb"(-?\d{1,18})\s+(-?\d{1,18})((?:\s+[\d.,]+)?|(?:\s+\d+){3,4})\s*")
TIMES = re.compile(rb"\s*+times[ \t]*\n", re.IGNORECASE)
FLOW_TIMES = re.compile(rb"\s*+processing times[ \t:]*\n", re.IGNORECASE)
MACHINES = re.compile(rb"\s*+machines[ \t]*\n", re.IGNORECASE)
TITLE = re.compile(
    rb"^[ \t]*+(?:instance[ \t]++(\S++)[ \t]*+$|Nb of jobs|number of jobs, n)", re.MULTILINE
)
"""What begins an instance in OR-Library's collections, and in Taillard's."""


class TooLarge(InputError):
    """The file begins like a shop's, but is not worth reading further."""


class Section:
    """One instance's header and rows of numbers. `pick` chooses it from a collection."""

    def __init__(self, source: Source, pick: int | str | None) -> None:
        data = _picked(source, pick)
        numbers = NUMBERS.search(data, 0, len(data) - len(data.lstrip(b"\n")) + MAX_PREAMBLE)
        line = line_at(data, numbers.start()) if numbers else None
        if not numbers or not line or not (header := HEADER.fullmatch(numbers[1])):
            expected = "expected a header with the numbers of jobs and machines"
            raise source.error(expected if data.strip() else "the file is empty", line)
        if cause := oversize(jobs=int(header[1]), machines=int(header[2])):
            raise TooLarge(cause, source.name, line)
        if data.count(b"\n") > MAX_LINES:
            raise TooLarge(f"the file exceeds the limit of {MAX_LINES:,} lines", source.name)
        times = TIMES.match(data, numbers.end())
        flow = FLOW_TIMES.match(data, numbers.end())
        self.source, self.line = source, line
        self.jobs, self.machines = int(header[1]), int(header[2])
        self.third = bool(header[3])
        """Whether the header has a third number. FJSP files' mean flexibility is often wrong."""
        self.is_flow = bool(flow)
        """Whether this is a flow shop of Taillard's, with a row of times for each machine."""
        self.rows = scan(data, (times or flow or numbers).end(), limit=MAX_NUMBERS)
        self.routes: Rows | None = None
        """Taillard's second matrix."""
        stop = self.rows.stop
        if times:
            machines = MACHINES.match(data, stop)
            self.routes = scan(data, machines.end() if machines else stop, limit=MAX_NUMBERS)
            stop = self.routes.stop
        self.rest = data[stop : stop + MAX_PREAMBLE]
        """The beginning of what follows the rows."""

    def error(self, cause: str, row: int | np.intp, rows: Rows | None = None) -> InputError:
        """Returns an error at the line of a row, by default of the first matrix."""
        return self.source.error(cause, int((self.rows if rows is None else rows).line[row]))

    def require_complete(self) -> None:
        """Checks the header's claims, and that no text cuts the numbers short."""
        error = self.source.error
        if min(self.jobs, self.machines) < 1:
            raise error("a shop needs a job and a machine", self.line)
        last = self.rows if self.routes is None else self.routes
        if self.rows.overflowed or last.overflowed:
            raise error(f"the file exceeds the limit of {MAX_NUMBERS:,} numbers")
        words = self.rest.partition(b"\n")[0].decode(errors="replace").split()
        resumes = re.match(rb"\s*-?\d", self.rest) or NUMBERS.search(self.rest)
        count, what = (self.machines, "machines") if self.is_flow else (self.jobs, "jobs")
        if words and (len(last) < count or resumes):
            raise error(next(_faults(words)), last.stop_line)
        for rows in (self.rows, last):
            if len(rows) < count:
                cause = f"the file ends after {len(rows)} of the {count} {what} in its header"
                raise error(cause, int(rows.line[-1]) if len(rows) else self.line)


def _faults(words: list[str]) -> Iterator[str]:
    for word in words:
        if re.fullmatch(r"-?[0-9]{19,}", word):
            yield f"{word[:30]} is too large"
        elif re.fullmatch(r"-?\d*[.,]\d+", word):
            yield f"{word[:30]} is not a whole number; only a table (CSV or xlsx) takes decimals"
        elif not re.fullmatch(r"-?[0-9]+", word):
            yield f"expected a whole number, not {word[:30]!r}"
    yield "expected whole numbers with spaces between them"


def names(source: Source) -> list[str]:
    """The instances in a collection. Taillard's have no names, and are counted from 1."""
    return [name for name, _ in _titles(source.utf8)]


def _titles(data: bytes) -> list[tuple[str, int]]:
    if not TITLE.search(data, 0, MAX_PREAMBLE):
        return []
    titles = enumerate(islice(TITLE.finditer(data), MAX_INSTANCES), 1)
    return [(title[1].decode() if title[1] else str(n), title.start()) for n, title in titles]


def _picked(source: Source, pick: int | str | None) -> bytes:
    """The chosen instance's text, on the lines that it has in the file."""
    data = source.utf8.replace("\N{NO-BREAK SPACE}".encode(), b" ")
    titles = _titles(data)
    if pick is None and len(titles) < 2:
        return data
    spans = {name: (at, end) for (name, at), (_, end) in pairwise([*titles, ("", len(data))])}
    if pick is None:
        raise source.error(
            f"this file holds {len(spans)} instances; choose one with --set problem.pick=NAME:"
            f" {', '.join(islice(spans, 100))}"
        )
    if str(pick) not in spans:
        raise source.error(unknown("instance", str(pick), spans))
    start, end = spans[str(pick)]
    return b"\n" * data.count(b"\n", 0, start) + data[start:end]
