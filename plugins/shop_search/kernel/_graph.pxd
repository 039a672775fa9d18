# A schedule as a disjunctive graph, whose heads and tails are kept up to date under moves.
#
# Nodes are the operations, job by job, with a sentinel before, between and after the jobs, so that
# the job neighbours of `x` are `x - 1` and `x + 1`. Each machine's source and then each machine's
# sink follow. Sentinels carry the shop's boundaries, and spare every "no predecessor" branch.

cimport cython
from libc.stdint cimport int32_t

from heurion.problems.shop._timing cimport tick_t

ctypedef int32_t node_t


cdef struct Move:
    node_t node
    int32_t option  # the machine that it goes to
    node_t after    # its new machine predecessor
    # Within a block, the node leaves one position of the critical path for another, and passes all
    # operations between. For a change of machine, the two are equal.
    int32_t origin, target
    # In an exchange, the node's new machine successor then takes its old place, with this option.
    int32_t partner_option


@cython.final
cdef class Graph:
    cdef object shop
    cdef readonly object nodes  # by operation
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

    cdef node_t[::1] displaced  # scratch space for repairing the order
    cdef int32_t[::1] marked    # likewise

    # Links the machines' lists from `order` and `option`, and computes all heads and tails.
    cdef void rebuild(self) noexcept nogil
    # Makes a move, which must not close a cycle, and updates the order, heads, tails and makespan.
    cdef void apply(self, Move move) noexcept nogil
    # Makes `second` the machine successor of `first`.
    cdef void link(self, int32_t machine, node_t first, node_t second) noexcept nogil
    # Repairs the order by taking `order[low]` and its descendants to the end of the stretch.
    cdef void reorder_forward(self, int32_t low, int32_t high) noexcept nogil
    # Repairs the order by taking `order[high]` and its ancestors to the start of the stretch.
    cdef void reorder_backward(self, int32_t low, int32_t high) noexcept nogil
    # Recomputes the heads from one rank onwards, the tails from another back, and the makespan.
    cdef void update(self, int32_t first_head, int32_t last_tail) noexcept nogil
    # Sorts the order roughly by head, in linear time. Repairs put dependent operations next to each
    # other, which serialises the loads in `update`.
    cdef void tidy(self) noexcept nogil

    cdef inline tick_t head(self, node_t node) noexcept nogil:
        """Returns the node's earliest start."""
        return self.end[node] - self.duration[node]

    cdef inline tick_t setup(self, int32_t machine, node_t first, node_t second) noexcept nogil:
        """Returns the setup time if `second` directly follows `first` on the machine."""
        if not self.has_setups:
            return 0
        return self.setups[machine, self.family[first], self.family[second]]

    cdef inline bint may_reach(self, node_t source, node_t target) noexcept nogil:
        """Returns False only if ranks, heads or tails rule out a path between these operations."""
        if self.rank[source] < 0 or self.rank[source] > self.rank[target]:
            return False
        return source == target or (
            self.end[source] <= self.head(target)
            and self.tail[source] - self.duration[source] >= self.tail[target]
        )
