"""Priority queues for kernels. Their contract is in the .pxd."""

cimport cython
from libc.stdint cimport int32_t

import numpy as np


@cython.final
cdef class Heaps:
    def __init__(self, capacities, *, breaks_ties=True):
        self.keys, self.items = np.zeros(np.sum(capacities)), np.zeros(np.sum(capacities), np.int32)
        self.first = (np.cumsum(capacities) - capacities).astype(np.int32)
        self.size = np.zeros(len(capacities), np.int32)
        self.breaks_ties = breaks_ties

    cdef void fill(self, int32_t heap, int32_t size, double key) noexcept nogil:
        cdef Py_ssize_t index
        self.size[heap] = size
        for index in range(self.first[heap], self.first[heap] + size):
            self.keys[index] = key

    cdef void push(self, int32_t heap, double key, int32_t item) noexcept nogil:
        self.size[heap] += 1
        self.replace(heap, self.size[heap] - 1, key, item)

    cdef int32_t remove(self, int32_t heap, int32_t position) noexcept nogil:
        cdef Entry removed = self.at(heap, position), last = self.at(heap, self.size[heap] - 1)
        self.size[heap] -= 1
        if position < self.size[heap]:
            self.replace(heap, position, last.key, last.item)
        return removed.item

    cdef void replace(self, int32_t heap, int32_t position, double key, int32_t item) noexcept nogil:
        # Given a constant, the compiler makes a loop for each order.
        if self.breaks_ties:
            sift(self, heap, position, Entry(key, item), True)
        else:
            sift(self, heap, position, Entry(key, item), False)


cdef inline void sift(
    Heaps self, int32_t heap, Py_ssize_t hole, Entry entry, bint breaks_ties
) noexcept nogil:
    cdef Py_ssize_t child, first = self.first[heap], size = self.size[heap]
    while hole > 0 and precedes(entry, self.entry(first + (hole - 1) // 2), breaks_ties):
        put(self, first + hole, self.entry(first + (hole - 1) // 2))
        hole = (hole - 1) // 2
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        if child + 1 < size:
            child += precedes(self.entry(first + child + 1), self.entry(first + child), breaks_ties)
        if not precedes(self.entry(first + child), entry, breaks_ties):
            break
        put(self, first + hole, self.entry(first + child))
        hole = child
    put(self, first + hole, entry)


cdef inline void put(Heaps self, Py_ssize_t index, Entry entry) noexcept nogil:
    self.keys[index], self.items[index] = entry.key, entry.item


cdef inline bint precedes(Entry a, Entry b, bint breaks_ties) noexcept nogil:
    return (a.key < b.key) | (breaks_ties & (a.key == b.key) & (a.item < b.item))
