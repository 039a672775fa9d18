from heurion.plugins.local_search._measure cimport index


cdef class Guide:
    # A cheap model of an assignment's cost or violation. It screens moves before they are
    # evaluated, and tells apart those that the cost itself takes for equal.

    # Returns how much the model would rise if the item went to that other group.
    cdef double rise(self, const index* group_of, index item, index group) noexcept nogil

    # Notes that an item has gone from one group to another.
    cdef void move(self, index item, index old, index new) noexcept nogil
