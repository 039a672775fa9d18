# What recent moves undid, and until which iteration it may not be restored.

cimport cython
from libc.stdint cimport int64_t, uint32_t

from heurion.plugins.shop_search.kernel._graph cimport node_t

cdef enum:
    SLOT_BITS = 10


cdef packed struct Arc:
    node_t first, second
    int64_t expiry


@cython.final
cdef class TabuList:
    # Arcs share a small hash table, which stays in cache on a shop of any size. Few are tabu at a
    # time, so one rarely evicts another, and that only ends a tenure early.
    cdef Arc[::1] arcs
    cdef int64_t[::1] option_expiry  # until when an operation may not return to each option

    cdef inline Arc* slot(self, node_t first, node_t second) noexcept nogil:
        """Returns the arc's entry in the hash table."""
        cdef uint32_t mixed = (<uint32_t>first * 0x10DCDU + <uint32_t>second) * 0x9E3779B1U
        return &self.arcs[mixed >> (32 - SLOT_BITS)]

    cdef inline void forbid(self, node_t first, node_t second, int64_t until) noexcept nogil:
        """Forbids putting `first` before `second` until that iteration."""
        cdef Arc* arc = self.slot(first, second)
        arc.first, arc.second, arc.expiry = first, second, until

    cdef inline bint forbids(self, node_t first, node_t second, int64_t iteration) noexcept nogil:
        """Returns whether `first` may not be put before `second`."""
        cdef const Arc* arc = self.slot(first, second)
        return (arc.expiry > iteration) & (arc.first == first) & (arc.second == second)
