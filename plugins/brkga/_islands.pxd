cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t


@cython.final
cdef class Islands:
    # The populations of a BRKGA. Individuals never move: they are rows of `keys`, which `order`
    # refers to. The new individuals of a generation (its newcomers) are written to spare rows, so
    # that threads can breed and decode them side by side while their parents stay as they are.
    cdef double[:, ::1] keys
    cdef double[::1] costs  # by row; lower is better, and infinite where there is no solution
    cdef int32_t[:, ::1] order  # by island: the elite, best first; the others; the spare rows
    cdef int32_t size, elite, mutants  # the numbers of individuals on each island
    cdef int32_t parents, elite_parents  # the numbers for each child
    cdef uint8_t donor[256]  # for a random byte, the rank of the parent that passes on a key
    cdef bint distinct  # whether a newcomer takes the place of an elite member of equal cost
    cdef double sign  # turns an objective into a cost

    # The generation that is being made. Newcomers are numbered across islands, from 0.
    cdef readonly int32_t pending  # the number of newcomers
    cdef bint is_initial  # whether they make up whole initial populations
    cdef int32_t given  # how many of the first newcomers came with their keys
    cdef uint64_t seed

    # Returns the row of `keys` that a newcomer is written to.
    cdef int32_t row_of(self, int32_t newcomer) noexcept nogil

    # Fills in a newcomer's keys, as a mutant or as a child.
    cdef void breed(self, int32_t newcomer) noexcept nogil

    # Draws parents from an island, and writes their crossover to the row `child`.
    cdef void cross(self, int32_t island, int32_t child, uint64_t* rng) noexcept nogil

    # Sorts the members from place `first` on into the elite, where they are good enough.
    cdef void update_elite(self, int32_t island, int32_t first) noexcept nogil

    # Returns the place of an elite member with exactly this cost, or else that of the worst.
    cdef int32_t place_to_replace(self, int32_t island, double cost) noexcept nogil
