# One solution of a covering problem, improved by swaps.
#
# Each picked column has a slot. A row that one column alone has knows that column's slot, so what
# a swap gains and loses follows from one pass over the entering column. Under a budget, money that
# is not spent counts at a `rate`, so that a column can be traded for a cheaper one.
#
# A subclass says where the columns come from: a matrix, or searches on the graph.

from libc.stdint cimport int32_t, int64_t, uint64_t


cdef struct Row:
    int64_t weight
    int32_t count     # the picked columns that have it; 2 more if it has no weight
    int32_t slots     # the exclusive or of their slots

cdef struct Slot:
    int64_t loss      # the weight that its column alone has
    int64_t regained  # how much of that the entering column has too
    double cost
    int32_t column
    int32_t place     # in `order`

cdef struct Members:
    const int32_t* rows
    int32_t count


cdef class Swaps:
    cdef Row[::1] rows
    cdef int32_t[::1] open_rows      # the first `open_count` have weight, and no picked column
    cdef int32_t[::1] open_places    # each such row's place there
    cdef int32_t open_count
    cdef Slot[::1] slots             # k + 1, since a column enters before others leave, and a spare
    cdef int32_t[::1] order          # the first `size` slots are in use
    cdef int32_t size, k
    cdef const double[::1] costs
    cdef double budget, spent
    cdef double limit                # the most that may be spent for now
    cdef double full_rate, rate      # what money is worth when the budget is just spent, and now
    cdef double unit                 # the weight of a typical node
    cdef int32_t[::1] overlapped     # the first `overlaps` slots have `regained` above 0
    cdef int32_t[::1] leaving        # the first `leavers` slots make room for the entering column
    cdef int32_t overlaps, leavers
    cdef int32_t weakest             # a slot of low margin
    cdef int32_t[::1] best           # the first `best_size` columns are worth `best_value`
    cdef int32_t best_size
    cdef bint is_unsaved             # whether the best solution is the present one, and not `best`
    cdef int64_t secured, value, best_value
    cdef readonly int64_t work       # entries read so far
    cdef uint64_t random

    # Returns a column's rows, which last until the next call.
    cdef Members members(self, int32_t column) noexcept nogil
    # Returns a random column to try.
    cdef int32_t candidate(self) noexcept nogil

    # Empties the solution.
    cdef void clear(self) noexcept nogil
    # Puts a column, which has these rows, into a free slot.
    cdef void enter(self, int32_t column, Members members) noexcept nogil
    # Frees a slot.
    cdef void leave(self, int32_t slot) noexcept nogil
    # Copies the present solution to `best`.
    cdef void save(self) noexcept nogil
    # Swaps for about `effort` work, at a temperature that falls from `heat`. See `best` after it.
    cdef void anneal(self, int64_t effort, double heat) noexcept nogil
