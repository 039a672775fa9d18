# A schedule as a disjunctive graph, whose heads and tails are kept up to date under moves.
#
# Nodes are the operations, job by job, with a sentinel before, between and after the jobs, so that
# the job neighbours of `x` are `x - 1` and `x + 1`. Each machine's source and then each machine's
# sink follow. Sentinels carry the shop's boundaries, and spare every "no predecessor" branch.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

ctypedef int32_t node_t
ctypedef int64_t tick_t


cdef struct Move:
    node_t node
    int32_t option  # the machine that it goes to
    node_t after    # its new machine predecessor


@cython.final
cdef class Graph:
    cdef object shop
    cdef object nodes  # by operation
    cdef bint has_setups
    cdef node_t first_source, first_sink
    cdef const int32_t[::1] first_option, last_option, option_machine
    cdef const tick_t[::1] option_duration
    cdef const tick_t[:, :, ::1] setups
    cdef const int32_t[::1] family
    cdef const node_t[::1] released  # first operations of the jobs that have a release time

    cdef int32_t[::1] option, machine
    cdef node_t[::1] previous, next  # on the machine
    cdef tick_t[::1] duration
    cdef tick_t[::1] gap   # the setup between a node and its machine predecessor
    cdef tick_t[::1] end   # head + duration
    cdef tick_t[::1] tail  # the longest path from the node's start, so with its duration
    cdef node_t[::1] order  # the operations in a topological order
    cdef int32_t[::1] rank  # position in `order`, or -1 for a sentinel
    cdef readonly tick_t makespan

    cdef node_t[::1] displaced
    cdef uint8_t[::1] marked

    cdef void apply(self, Move move) noexcept nogil
    cdef void link(self, int32_t machine, node_t first, node_t second) noexcept nogil
    cdef void reorder_forward(self, int32_t low, int32_t high) noexcept nogil
    cdef void reorder_backward(self, int32_t low, int32_t high) noexcept nogil
    cdef void update(self, int32_t first_head, int32_t last_tail) noexcept nogil
    cdef void tidy(self) noexcept nogil

    cdef inline tick_t head(self, node_t node) noexcept nogil:
        return self.end[node] - self.duration[node]

    cdef inline tick_t setup(self, int32_t machine, node_t first, node_t second) noexcept nogil:
        if not self.has_setups:
            return 0
        return self.setups[machine, self.family[first], self.family[second]]

    cdef inline bint may_reach(self, node_t source, node_t target) noexcept nogil:
        """False only if no path joins these operations: one would order ranks, heads and tails."""
        if self.rank[source] < 0 or self.rank[source] > self.rank[target]:
            return False
        return source == target or (
            self.end[source] <= self.head(target)
            and self.tail[source] - self.duration[source] >= self.tail[target]
        )
