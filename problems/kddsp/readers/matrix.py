"""An adjacency matrix in a table, with the nodes' names above it and at its left."""

import numpy as np

from heurion.errors import InputError
from heurion.io.cells import tidy
from heurion.io.numbers import is_number
from heurion.io.tables import Row, Sheet
from heurion.problems.kddsp.readers.amounts import from_texts
from heurion.problems.kddsp.readers.arcs import ArcList, Layout, require_size


def find_matrix(rows: list[Row]) -> Row | None:
    """Returns the header of a matrix, whose rows begin with the names that it lists in turn."""
    for place, (line, titles) in enumerate(rows[:-2]):
        below = [cells for _, cells in rows[place + 1 :]]
        names = list(filter(None, titles[1:]))
        if len(names) >= len(below) and names[: len(below)] == [cells[0] for cells in below]:
            has_corner = not is_number(titles[0]) and titles[0] not in names
            if has_corner and all(is_number(cell or "0") for cell in below[0][1 : len(names) + 1]):
                return line, names
    return None


def read_matrix(sheet: Sheet, header: Row, layout: Layout) -> ArcList:
    """Reads each entry that is not 0 as an arc from its row to its column."""
    start, names = header
    pairs, amounts, count = [], [], 0
    rows = (row for row in sheet.rows() if row[0] > start)
    for tail, (line, cells) in enumerate(rows):
        if names[tail : tail + 1] != cells[:1] or any(cells[len(names) + 1 :]):
            raise InputError("a matrix has the same names above it and at its left", line=line)
        heads = np.array(
            [at for at, cell in enumerate(cells[1:]) if cell not in ("", "0")], np.intp
        )
        entries = from_texts(
            [cells[head + 1] for head in heads.tolist()],
            sheet.delimiter,
            "probability" if layout.probability else "entry",
            lambda cause, _, line=line: InputError(cause, line=line),  # type: ignore[misc]
        )
        is_arc = np.nan_to_num(entries) != 0
        pairs.append(np.column_stack([np.full(len(heads), tail), heads])[is_arc])
        amounts.append(entries[is_arc])
        require_size(arcs=(count := count + len(heads)))
    if len(pairs) < len(names):
        raise InputError(f"the matrix has {len(names):,} columns, but only {len(pairs):,} rows")
    arcs = ArcList.of_names([tidy(name) for name in names], np.concatenate(pairs))
    return arcs.with_entries(np.concatenate(amounts), layout)
