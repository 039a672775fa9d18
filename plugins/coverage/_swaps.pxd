# One solution of a `Cover`: built by marginal coverage, then improved by swaps.
#
# A solution is `size` slots with a column in each. A row that one column alone has knows that
# column's slot, so what a swap gains and loses follows from one pass over the entering column.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from heurion.solving._heaps cimport Heaps


cdef struct Row:
    int32_t weight
    int32_t count   # the picked columns that have it
    int32_t slots   # the exclusive or of their slots
    int32_t place   # in `open_rows`, while count is 0

cdef struct Swap:
    int32_t slot    # the one to give up
    int32_t change  # in the solution's value


@cython.final
cdef class Swaps:
    cdef const int32_t[::1] column_offsets, column_rows, row_offsets, row_columns
    cdef const double[::1] column_weights
    cdef Row[::1] rows
    cdef int32_t[::1] open_rows     # the first `open_count` lie in no picked column
    cdef int32_t open_count, size
    cdef int32_t[::1] picked, best  # the column in each slot, now and when `best_value` was seen
    cdef int32_t[::1] losses        # the weight that each slot alone has
    cdef int32_t[::1] regained      # scratch: how much of that the entering column has too
    cdef int32_t[::1] overlapped    # scratch: the slots where that is not 0
    cdef Heaps queue                # scratch: the columns that `build` has not picked
    cdef int32_t secured, value, best_value
    cdef uint64_t random

    # Picks, k times, the column with the highest product of preference and weight newly covered.
    cdef void build(self, const double[::1] preferences) noexcept nogil
    # Swaps until about `effort` entries of the matrix have been read. The outcome is in `best`.
    cdef void anneal(self, int64_t effort, double heat) noexcept nogil

    cdef inline int32_t candidate(self) noexcept nogil
    cdef inline Swap best_swap(self, int32_t column, int32_t cheapest) noexcept nogil
    cdef inline bint accepts(self, int32_t change, double temperature) noexcept nogil
    cdef int32_t gain(self, int32_t column) noexcept nogil
    cdef void enter(self, int32_t column, int32_t slot) noexcept nogil
    cdef void leave(self, int32_t slot) noexcept nogil
    cdef int32_t cheapest(self) noexcept nogil
