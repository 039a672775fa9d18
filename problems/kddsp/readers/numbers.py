"""Edge lists and matrices of whole numbers, on the compiled scanner."""

import re

import attrs
import numpy as np

from heurion.errors import InputError
from heurion.io.rows import Rows, line_at, scan
from heurion.problems.kddsp.graph import MAX_ARCS
from heurion.problems.kddsp.readers.arcs import ArcList, Pairs, admit
from heurion.problems.kddsp.readers.preamble import Preamble

FIRST_ROW = re.compile(rb"\s*-?\d+([,;]?)")
MATRIX_SIZE = re.compile(rb"[ \t]*(\d{1,18})[ \t]+(\d{1,18})[ \t]+(\d{1,18})[ \t]*(?:\n|\Z)")


def read_pairs(data: bytes, offset: int) -> Pairs | None:
    """The first two columns, or None unless all of them from `offset` are plain whole numbers."""
    first = FIRST_ROW.match(data, offset)
    if not first:
        return None
    if delimiter := first[1]:
        # Turned into blanks, delimiters would hide empty cells and split labels.
        traps = (delimiter * 2, b"\n" + delimiter, b"#", b"%", b'"')
        if any(data.find(trap, offset) >= 0 for trap in traps):
            return None
        data = data.translate(bytes.maketrans(delimiter + b" \t", b" __"))
    elif _has_empty_cells(data, first):
        return None
    rows = scan(data, offset, limit=2 * MAX_ARCS, columns=2, labels=True)
    return _pairs(rows) if rows.overflowed or rows.stop == len(data) else None


def _has_empty_cells(data: bytes, first: re.Match[bytes]) -> bool:
    """Spare tabs stand for empty cells, unless the first row is aligned with them too."""
    if data.find(b"\t\t", first.end()) >= 0 and not data.startswith(b"\t\t", first.end()):
        return True
    return data.find(b"\n\t", first.end()) >= 0 and b"\t" not in first[0]


def refuse_lookalikes(data: bytes, offset: int, pairs: Pairs) -> None:
    """Other tables of numbers also have two first columns."""
    sample = data[offset : offset + (1 << 16)].translate(bytes.maketrans(b",;", b"  "))
    rows = scan(sample[: sample.rfind(b"\n") + 1] or sample, limit=1 << 16)
    line, widths = line_at(data, offset), set(rows.widths.tolist())
    widest = max(widths, default=0)
    if (len(widths) > 1 and widest > 5) or len(widths) > 2 or (widest > 4 and pairs.max() <= 1):
        raise InputError(
            f"the rows have up to {widest} numbers, as in an adjacency list or matrix; give an arc"
            " a row, or have the first two read with --set problem.header=false",
            line=line - 1 + int(rows.line[rows.widths.argmax()]),
        )
    nodes, arcs = pairs[0].tolist()
    if nodes == arcs and len(rows) and rows.widths[0] == 3:  # Matrix Market, without its banner
        arcs = int(rows.values[2])
    if arcs == len(pairs) - 1 and arcs > nodes > 2 and nodes - pairs[1:].max() in (0, 1):
        raise InputError(
            f"this looks like a count of {nodes:,} nodes and {arcs:,} arcs; if it is, say so with"
            " --set problem.header=true, and otherwise with false",
            line=line,
        )


def _pairs(rows: Rows) -> Pairs:
    admit(arcs=MAX_ARCS + rows.overflowed)
    if len(rows.values) < 2 * len(rows):
        raise InputError("an arc needs two nodes", line=int(rows.line[rows.widths.argmin()]))
    return rows.values.reshape(-1, 2)


def read_matrix(data: bytes, preamble: Preamble) -> ArcList:
    """Matrix Market's coordinate format. Each entry is an arc from its row to its column."""
    line, size = line_at(data, preamble.size), MATRIX_SIZE.match(data, preamble.size)
    if not size:
        raise InputError("expected the numbers of rows, columns and entries", line=line)
    nodes, columns, entries = map(int, size.groups())
    admit(nodes, entries, line)
    if nodes != columns:
        raise InputError(f"a graph's matrix is square, not {nodes} by {columns}", line=line)
    rows = scan(data, size.end(), limit=2 * MAX_ARCS, columns=2)
    pairs = _pairs(rows)
    if rows.stop < len(data):
        raise InputError("expected the numbers of a row and a column", line=rows.stop_line)
    attrs.evolve(preamble, arcs=entries).expect(len(pairs))
    if len(outside := np.flatnonzero((rows.values < 1) | (rows.values > nodes))):
        cause = f"node {rows.values[outside[0]]} is outside 1 to {nodes}"
        raise InputError(cause, line=rows.line_of(int(outside[0])))
    return ArcList(range(1, nodes + 1), pairs - 1, preamble.undirected)
