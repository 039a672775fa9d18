"""Exact reductions of a `Cover`."""

from libc.stdint cimport int32_t, int64_t

import numpy as np

cdef enum:
    PATIENCE = 20  # passes' worth of work, after which the search for dominated columns ends

cdef enum:
    UNDECIDED, KEPT, DOMINATED


def twins(cover, const int32_t[::1] columns):
    """Returns each row's first twin, which lies in the same of these columns, or -1 if in none.

    Each column in turn splits the classes of rows that have been alike so far.
    """
    cdef const int32_t[::1] offsets = cover.columns.offsets, entries = cover.columns.targets
    cdef int32_t rows = len(cover.weights)
    cdef int32_t[::1] classes = np.zeros(rows, np.int32), sizes = np.zeros(rows + 2, np.int32)
    # For each class, the last column that split it, and the class that this column's rows went to.
    cdef int32_t[::1] split_by = np.full(rows + 2, -1, np.int32)
    cdef int32_t[::1] part = np.empty(rows + 2, np.int32)
    cdef int32_t[::1] unused = np.arange(rows + 1, 0, -1, dtype=np.int32)  # the first `spare` are
    cdef int32_t[::1] first = np.empty(rows + 2, np.int32)
    cdef int32_t i, at, row, old, spare = rows + 1
    sizes[0] = rows + 1  # class 0, of the rows in no column, is never given up
    with nogil:
        for i in range(columns.shape[0]):
            for at in range(offsets[columns[i]], offsets[columns[i] + 1]):
                row = entries[at]
                old = classes[row]
                if split_by[old] != i:
                    spare -= 1
                    split_by[old], part[old] = i, unused[spare]
                classes[row] = part[old]
                sizes[part[old]] += 1
                sizes[old] -= 1
                if sizes[old] == 0:
                    unused[spare] = old
                    spare += 1
        for row in range(rows - 1, -1, -1):
            first[classes[row]] = row
        first[0] = -1
    return np.asarray(first)[classes]


def undominated(cover):
    """Returns the columns that lie within no other as cheap, and the first of equal ones.

    A column can lie only within those that have its rarest row, so it waits in that row's list.
    From the longest down, each column that is kept marks its rows, and tries those in their lists.
    """
    cdef const int32_t[::1] offsets = cover.columns.offsets, entries = cover.columns.targets
    cdef const double[::1] costs = cover.limits.costs
    cdef int32_t columns = len(cover.columns), rows = len(cover.weights)
    cdef const int32_t[::1] longest = np.lexsort((costs, -np.diff(offsets))).astype(np.int32)
    cdef int32_t[::1] counts = np.zeros(rows, np.int32), marks = np.full(rows, -1, np.int32)
    # The lists: each row's first column, and the one after each column.
    cdef int32_t[::1] first = np.full(rows, -1, np.int32), after = np.empty(columns, np.int32)
    cdef int32_t[::1] telltale = np.empty(columns, np.int32)  # a row that ruled out the last try
    cdef signed char[::1] verdict = np.full(columns, UNDECIDED, np.int8)
    cdef int32_t i, column, other, at, place, rarest
    cdef int32_t* link
    cdef int64_t work = PATIENCE * <int64_t>entries.shape[0]
    with nogil:
        for at in range(entries.shape[0]):
            counts[entries[at]] += 1
        for column in range(columns):
            if offsets[column] == offsets[column + 1]:
                verdict[column] = DOMINATED
                continue
            rarest = entries[offsets[column]]
            for at in range(offsets[column], offsets[column + 1]):
                if counts[entries[at]] < counts[rarest]:
                    rarest = entries[at]
            after[column], first[rarest], telltale[column] = first[rarest], column, rarest
        for i in range(columns):
            column = longest[i]
            if verdict[column] != UNDECIDED:
                continue
            verdict[column] = KEPT
            if work < 0:
                continue
            for at in range(offsets[column], offsets[column + 1]):
                marks[entries[at]] = column
            for at in range(offsets[column], offsets[column + 1]):
                link = &first[entries[at]]
                while link[0] >= 0:
                    other = link[0]
                    work -= 1
                    if (
                        verdict[other] == UNDECIDED
                        and marks[telltale[other]] == column
                        and costs[column] <= costs[other]
                    ):
                        place = offsets[other]
                        while place < offsets[other + 1] and marks[entries[place]] == column:
                            place += 1
                        work -= place - offsets[other]
                        if place == offsets[other + 1]:
                            verdict[other] = DOMINATED
                        else:
                            telltale[other] = entries[place]
                    if verdict[other] == UNDECIDED:
                        link = &after[other]
                    else:  # it leaves the list
                        link[0] = after[other]
    return np.flatnonzero(np.asarray(verdict) == KEPT).astype(np.int32)
