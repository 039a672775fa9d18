# Line 4 of Algorithm 1: finds the best move in the neighbourhood of one random critical path.
#
# The moves are N7 within the path's blocks, and Mastrolilli and Gambardella's (2000) insertion of
# a critical operation on another machine. Positions are those on the critical path.

cimport cython
from libc.stdint cimport int32_t, int64_t

from heurion.plugins.shop_search.kernel._graph cimport Graph, Move, node_t, tick_t
from heurion.plugins.shop_search.kernel._path cimport CriticalPath
from heurion.plugins.shop_search.kernel._selector cimport Selector
from heurion.plugins.shop_search.kernel._tabu cimport TabuList
from heurion.plugins.shop_search.kernel._weights cimport Weights


@cython.final
cdef class LongestPathScan:
    cdef Graph graph
    cdef TabuList tabu
    cdef Weights weights
    cdef Selector selector
    cdef readonly CriticalPath critical
    cdef node_t[::1] path  # the nodes of `critical`
    cdef bint flexible
    cdef int64_t work  # counts the estimates, in units of one node's update
    cdef int64_t passed  # the operations that the shifts considered in this choice would pass
    cdef int64_t size  # the operations, or more on a small shop
    cdef int32_t stride  # one in so many critical operations is tried on other machines
    cdef readonly Move move  # the outcome of `choose`

    # Beyond the paper: a score also counts the time that a move adds to the machines' loads.
    cdef public double duration_weight, setup_weight
    cdef bint bridges, exchanges
    cdef const int32_t[::1] first_machine_option, machine_options  # each machine's options
    cdef const node_t[::1] owner  # by option

    cdef int64_t iteration
    cdef tick_t aspiration   # a tabu move is allowed if it promises less than this
    cdef double draw         # for rand(N) of Eq. 2
    cdef tick_t cutoff       # no move with a greater estimate can have a better score
    cdef node_t[::1] cursor  # by machine, the last node that ends before the scanned job arrives
    cdef tick_t[::1] heads   # scratch space for `weighted`
    cdef list listed         # None, except while `moves` collects the moves

    # Sets `move`, or returns False if there is none. If all moves are tabu, it takes a random one.
    cdef bint choose(self, int64_t iteration, tick_t best_makespan) noexcept nogil

    # Estimates N7: an end of the block moves inside it, or an inner operation moves to an end.
    cdef void scan_block(self, int32_t first, int32_t last) noexcept nogil
    # Estimates moving `path[first]` after each later operation, and each of those before it. Moves
    # for which a single path already exceeds `cutoff` are skipped.
    cdef void scan_from(self, int32_t first, int32_t last) noexcept nogil
    # Estimates moving `path[last]` before each earlier operation, and each of those after it.
    cdef void scan_to(self, int32_t first, int32_t last) noexcept nogil
    # Estimates moving each critical operation to its other machines.
    cdef void scan_machines(self) noexcept nogil
    # Does so for one option. `bypass` is the longest path that closes behind the operation.
    cdef void scan_machine(self, int32_t index, int32_t option, tick_t bypass) noexcept nogil
    # Estimates a transfer in which the operation that it displaces takes its old place.
    cdef void scan_exchange(self, Move move, tick_t head) noexcept nogil
    # Tries a few operations, critical or not, in the place of one critical setup. That gains where
    # setups break the triangle inequality.
    cdef void scan_bridges(self) noexcept nogil

    # Tests a move within a block for tabu status and cycles, adds the weights and offers it.
    cdef void consider_shift(self, int32_t origin, int32_t target, tick_t estimate) noexcept nogil
    # Does the same for any other move.
    cdef void consider_transfer(self, Move move, tick_t estimate) noexcept nogil
    # Returns whether a path may join the operation's job neighbour to an operation that it passes.
    cdef bint may_cycle(self, int32_t origin, int32_t target) noexcept nogil
    # Returns Eq. 1: the greatest new head + duration + new tail + W of the reordered operations.
    cdef double weighted(self, int32_t origin, int32_t target) noexcept nogil

    # Returns by how much a move raises the sum of all setups.
    cdef tick_t added_setups(self, Move move) noexcept nogil

    # Hands a feasible move to the selector.
    cdef void offer(self, Move move, double score, bint tabu) noexcept nogil
    # Adds a move to `listed`.
    cdef void record(self, Move move, double score) noexcept with gil

    cdef inline tick_t surcharge(self, node_t node, int32_t option) noexcept nogil:
        """Returns what a change of duration adds to a score. A quicker machine lowers it."""
        cdef tick_t change = self.graph.option_duration[option] - self.graph.duration[node]
        return <tick_t>(self.duration_weight * change)
