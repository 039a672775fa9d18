# Binary min-heaps of (key, item) in one arena: a single one, or a queue for each machine.

cimport cython
from libc.stdint cimport int32_t

cdef struct Entry:
    double key
    int32_t item


@cython.final
cdef class Heaps:
    # Heap `h` holds the `size[h]` entries from `first[h]` on, with the least in front.
    cdef double[::1] keys
    cdef int32_t[::1] items
    cdef const int32_t[::1] first
    cdef int32_t[::1] size
    cdef bint breaks_ties  # whether equal keys come out in order of item

    # Fills a heap with placeholders. Replacing its front again and again keeps the highest keys.
    cdef void fill(self, int32_t heap, int32_t size, double key) noexcept nogil
    # Adds an entry. The heap must have room for it.
    cdef void push(self, int32_t heap, double key, int32_t item) noexcept nogil
    # Takes out the entry at `position`, and returns its item.
    cdef int32_t remove(self, int32_t heap, int32_t position) noexcept nogil
    # Puts an entry in place of the one at `position`, and sifts it up or down.
    cdef void replace(self, int32_t heap, int32_t position, double key, int32_t item) noexcept nogil

    cdef inline Entry at(self, int32_t heap, int32_t position) noexcept nogil:
        """Returns a heap's entry at a position. The least is at 0."""
        return self.entry(self.first[heap] + position)

    cdef inline Entry entry(self, Py_ssize_t index) noexcept nogil:
        """Returns the entry at an index of the arena."""
        return Entry(self.keys[index], self.items[index])
