"""Signs that a table which reads as an edge list is something else. Each ends in a question."""

import numpy as np

from heurion.errors import InputError
from heurion.io.headers import words
from heurion.io.numbers import is_number
from heurion.problems.kddsp.readers.arcs import ArcList
from heurion.problems.kddsp.readers.cells import Cells
from heurion.problems.kddsp.readers.headers import COUNTS, Ends, is_title, which_columns
from heurion.problems.kddsp.readers.layout import Top


def refuse_misreadings(top: Top, cells: Cells, arcs: ArcList) -> None:
    """Raises if the arcs cast doubt on how the table was read. The user's options settle it."""
    line, titles = top.header
    if titles:
        above = top.rows[: top.first - bool(Ends.find(titles))]
        passed = {cell for _, row in above if any(row[1:]) for cell in row[:2]}
        if passed and not passed.isdisjoint(map(str, arcs.labels)):
            raise _header_or_arc(line)
        if len(titles) > 1:
            _refuse_amounts(top, arcs)
    elif not cells.texts:
        _refuse_other_numbers(cells)
    elif top.sheet.delimiter != " " and _starts_oddly(top, arcs):
        line, titles = top.rows[top.first]
        raise which_columns(titles, line) if top.is_wide(top.first) else _header_or_arc(line)


def _refuse_amounts(top: Top, arcs: ArcList) -> None:
    """A table of nodes lists each once, with numbers beside it that are not nodes."""
    line, titles = top.header
    for own, other, at in ((0, 1, top.ends.head), (1, 0, top.ends.tail)):
        counts = not COUNTS.isdisjoint(words(titles[at]))
        if (is_title(titles[at]) and not counts) or len(arcs.pairs) < (2 if counts else 4):
            continue
        rows = np.bincount(arcs.pairs[:, own], minlength=len(arcs.labels))
        amounts = arcs.pairs[:, other]
        is_apart = counts or rows[amounts].mean() < 0.5
        are_numbers = all(is_number(str(arcs.labels[node])) for node in amounts[:99])
        if rows.max() == 1 and is_apart and are_numbers:
            raise InputError(
                f"{titles[at]!r} seems to hold an amount for each node, and not the other end of"
                " an arc; give each arc a row, or name its two columns with --set problem.columns",
                line=line,
            )


def _refuse_other_numbers(cells: Cells) -> None:
    """Adjacency lists, matrices and a first line of counts also have two first columns."""
    widths, pairs = np.flatnonzero(np.bincount(cells.widths)), cells.codes
    is_ragged = len(widths) > 2 or (len(widths) > 1 and widths[-1] > 5)
    if is_ragged or (widths[-1] > 4 and pairs.max() <= 1):
        raise InputError(
            f"the rows have up to {widths[-1]} numbers, as in an adjacency list or matrix; give"
            " each arc a row, or have the first two read with --set problem.header=false",
            line=int(cells.lines[cells.widths.argmax()]),
        )
    nodes, count = pairs[0].tolist()
    is_matrix = nodes == count and cells.widths[0] == 3 > cells.widths[-1]  # without its banner
    counts_arcs = count == len(pairs) - 1 > nodes
    if (counts_arcs or is_matrix) and nodes > 2 and nodes - pairs[1:].max() in (0, 1):
        raise InputError(
            f"this looks like a count of {nodes:,} nodes and {len(pairs) - 1:,} arcs; if it is, say"
            " so with --set problem.header=true, and otherwise with false",
            line=int(cells.lines[0]),
        )


def _starts_oddly(top: Top, arcs: ArcList) -> bool:
    """Tells whether the first arc touches no other, as a header would, and stands out besides."""
    rows = [cells for _, cells in top.rows[top.first :]]
    if len(rows) < 2 or any(map(is_number, rows[0])):
        return False
    apart = (np.bincount(arcs.pairs.ravel())[arcs.pairs] == 1).all(axis=1)
    first, second = (any(map(is_title, cells)) for cells in rows[:2])
    is_alone = apart.sum() == 1 and len(apart) > 2
    return bool(apart[0] and (is_alone or (first and not second) or any(map(is_number, rows[1]))))


def _header_or_arc(line: int) -> InputError:
    cause = "cannot tell whether this is a header or an arc"
    return InputError(f"{cause}; say so with --set problem.header=true or false", line=line)
