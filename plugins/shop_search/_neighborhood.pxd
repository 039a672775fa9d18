# Line 4 of Algorithm 1: the best move of the neighbourhood of one random critical path.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from heurion.plugins.shop_search._graph cimport Graph, Move, node_t, tick_t
from heurion.plugins.shop_search._segment cimport Segment
from heurion.plugins.shop_search._tabu cimport TabuList
from heurion.plugins.shop_search._weights cimport Weights


@cython.final
cdef class Neighborhood:
    cdef Graph graph
    cdef TabuList tabu
    cdef Weights weights
    cdef uint64_t random
    cdef bint flexible

    # The outcome of `choose`: `path[origin]` takes the place of `path[target]`, and passes all
    # between. For a change of machine the two are equal.
    cdef node_t[::1] path
    cdef int32_t length, origin, target
    cdef Move move

    cdef int64_t iteration
    cdef tick_t aspiration  # a tabu move is allowed if it promises less than this
    cdef double draw        # for rand(N) of Eq. 2
    cdef double score       # of the best move so far
    cdef tick_t cutoff      # no move with a greater estimate can have a better score
    cdef int32_t ties, tabu_moves
    cdef bint from_source, to_sink  # whether the path's ends are those of a machine
    cdef int32_t blocks
    cdef int32_t[::1] block_first, block_last  # as positions on the path
    cdef node_t[::1] cursor
    cdef tick_t[::1] heads

    cdef bint choose(self, int64_t iteration, tick_t best_makespan) noexcept nogil
    cdef void trace_critical_path(self) noexcept nogil
    cdef void scan_block(self, int32_t first, int32_t last) noexcept nogil
    cdef void scan_from(self, int32_t first, int32_t last) noexcept nogil
    cdef void scan_to(self, int32_t first, int32_t last) noexcept nogil
    cdef void scan_machines(self) noexcept nogil
    cdef void scan_machine(self, int32_t index, int32_t option, tick_t bridge) noexcept nogil
    cdef void consider_transfer(
        self, int32_t index, int32_t option, node_t left, tick_t estimate
    ) noexcept nogil
    cdef void consider_shift(self, int32_t origin, int32_t target, tick_t estimate) noexcept nogil
    cdef bint may_cycle(self, int32_t origin, int32_t target) noexcept nogil
    cdef double weighted(self, int32_t origin, int32_t target) noexcept nogil
    cdef bint wins(self, double score, bint tabu) noexcept nogil
