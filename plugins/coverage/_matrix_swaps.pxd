# Swaps on the matrix of a `Cover`, from a greedy start.

cimport cython
from libc.stdint cimport int32_t, int64_t

from heurion.plugins.coverage._swaps cimport Members, Swaps
from heurion.solving._heaps cimport Heaps


@cython.final
cdef class MatrixSwaps(Swaps):
    cdef const int32_t[::1] column_offsets, column_rows, row_offsets, row_columns
    cdef const double[::1] column_weights, sizes
    cdef Heaps queue  # the columns that `build` has not looked at for the last time
    # Only `rebuild` keeps these up to date.
    cdef int64_t[::1] gains      # the weight of each column's open rows
    cdef int32_t[::1] slot_of    # each column's slot, or -1
    cdef int32_t[::1] flipped    # the first `flips` columns have entered or left in this move
    cdef int32_t flips

    # Starts anew, and picks the columns of highest preference * gain / size while any fits.
    cdef void build(self, const double[::1] preferences) noexcept nogil
    # Improves the solution that `build` made, by all the moves that suit its limits.
    cdef void improve(self, int64_t effort, double heat) noexcept nogil
    # Flips random columns, and repairs the solution around each. Under a budget, one column often
    # has to give way to several, which no swap does.
    cdef void rebuild(self, int64_t effort, double heat) noexcept nogil
