"""An adjacency matrix in a table, with the nodes' names above it and at its left."""

from functools import partial

import numpy as np

from heurion.errors import InputError
from heurion.io.cells import tidy
from heurion.io.numbers import is_number
from heurion.io.tables import Row, Sheet
from heurion.problems.kddsp.readers.amounts import from_texts
from heurion.problems.kddsp.readers.arcs import ArcList, Layout, require_size


def find_matrix(rows: list[Row]) -> Row | None:
    """Returns the line and the names of a matrix's header: most rows below begin with those."""
    for place, (line, (corner, *titles)) in enumerate(rows[:-2]):
        below = [cells for _, cells in rows[place + 1 :]]
        named = {cells[0] for cells in below if any(map(is_number, cells[1:]))}.intersection(titles)
        if len(named) > max(1, len(below) / 2) and not is_number(corner) and corner not in named:
            return line, [tidy(title) for title in titles]
    return None


def read_matrix(sheet: Sheet, header: Row, layout: Layout) -> ArcList:
    """Reads each entry that is not 0 as an arc from its row to its column."""
    start, titles = header
    names = list(filter(None, titles))
    unread = {name: node for node, name in enumerate(names)}
    if len(unread) < len(names) or titles[: len(names)] != names:
        raise InputError("each column of a matrix needs a name of its own", line=start)
    pairs, amounts, count, what = [], [], 0, "probability" if layout.probability else "entry"
    for line, (name, *cells) in (row for row in sheet.rows() if row[0] > start):
        if (tail := unread.pop(tidy(name), None)) is None or any(cells[len(names) :]):
            raise InputError("a matrix has one row for each name above it, and no more", line=line)
        heads = [head for head, cell in enumerate(cells) if cell not in ("", "0")]
        texts = [cells[head] for head in heads]
        entries = from_texts(texts, sheet.delimiter, what, partial(_error_at, line))
        is_arc = np.nan_to_num(entries) != 0
        pairs.append(np.array([[tail] * len(heads), heads], np.int32).T[is_arc])
        amounts.append(entries[is_arc])
        require_size(arcs=(count := count + len(heads)))
    if unread:
        raise InputError(f"the matrix has a column {min(unread)!r}, but no such row")
    arcs = ArcList.of_names(names, np.concatenate(pairs))
    return arcs.with_entries(np.concatenate(amounts), layout)


def _error_at(line: int, cause: str, _: str) -> InputError:
    return InputError(cause, line=line)
