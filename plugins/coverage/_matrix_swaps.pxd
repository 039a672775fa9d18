# Swaps on the matrix of a `Cover`, from a greedy start.

cimport cython
from libc.stdint cimport int32_t

from heurion.plugins.coverage._swaps cimport Members, Swaps
from heurion.solving._heaps cimport Heaps


@cython.final
cdef class MatrixSwaps(Swaps):
    cdef const int32_t[::1] column_offsets, column_rows, row_offsets, row_columns
    cdef const double[::1] column_weights, sizes
    cdef Heaps queue  # the columns that `build` has not looked at for the last time

    # Starts anew, and picks the columns of highest preference * gain / size while any fits.
    cdef void build(self, const double[::1] preferences) noexcept nogil
