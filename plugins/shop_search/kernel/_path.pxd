# A critical path and its blocks, which are the runs of two or more operations on one machine.

cimport cython
from libc.stdint cimport int32_t, uint64_t

from heurion.plugins.shop_search.kernel._graph cimport Graph, node_t


@cython.final
cdef class CriticalPath:
    cdef readonly node_t[::1] nodes
    cdef readonly int32_t length
    cdef int32_t blocks
    cdef int32_t[::1] block_first, block_last  # as positions in `nodes`
    cdef readonly bint from_source, to_sink  # whether it begins and ends at a machine's boundary

    # Draws one of the graph's critical paths at random.
    cdef void trace(self, Graph graph, uint64_t* random) noexcept nogil
