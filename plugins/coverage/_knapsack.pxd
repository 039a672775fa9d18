# The linear relaxation of choosing at most `k` items within a budget, for the highest total price.
#
# Money is charged at a `rate`. At any rate, the k highest prices less their charge, plus the charge
# of the whole budget, bound the total. That is convex in the rate, and its minimum is found by
# intersecting the lines of one choice that is over the budget and one that is within it.

cimport cython
from libc.stdint cimport int32_t, int64_t

from heurion.solving._heaps cimport Heaps


cdef struct Choice:
    int32_t* items
    int32_t count
    double price, cost


@cython.final
cdef class Knapsack:
    cdef const double[::1] costs
    cdef double budget
    cdef int32_t k
    cdef readonly double rate
    cdef int64_t work
    # The solution has the part `mix` of the choice `over`, and the rest of `within`.
    cdef Choice over, within, trial
    cdef double mix
    cdef int32_t[:, ::1] room        # the items of those three
    cdef int32_t[::1] candidates     # the first `count` are worth their charge at some lower rate
    cdef int32_t count
    cdef Heaps top

    # Returns the highest total, and sets `rate` and the solution. It starts from the last rate.
    cdef double solve(self, const double[::1] prices) noexcept nogil
    # Makes candidates of the items whose price exceeds their charge at this rate.
    cdef void gather(self, const double[::1] prices, double rate) noexcept nogil
    # Sets `trial` to the best choice among the candidates at this rate.
    cdef void choose(self, const double[::1] prices, double rate) noexcept nogil
    # Moves `trial` to `over` or `within`, and tells whether it is over the budget.
    cdef bint keep_trial(self) noexcept nogil
