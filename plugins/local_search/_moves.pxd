from libc.math cimport NAN
from libc.stdint cimport int32_t, uint64_t

from heurion.plugins.local_search._measure cimport Measure, index

cdef enum:
    MAX_VARIANTS = 128
    RECENT = 256  # the length of the ring of active items
    MIN_REST = 100  # an item that moves again sooner than this is only flickering

# How a move finds its items. A positive value is instead a distance between positions.
cdef enum Source:
    ANYWHERE = 0
    NEAR = -1  # the second is a neighbour of the first
    NEAR_OF_NEAR = -2  # or a neighbour of a neighbour
    ACTIVE = -3  # they were part of recent moves


cdef class Moves:
    # A solution, and the moves that can be made from it. One move at a time is proposed, perhaps
    # written to `trial`, and then accepted or undone. Between moves, `trial` equals `current`.
    cdef readonly object current, trial  # the arrays that deltas and full costs are shown
    cdef readonly list names  # of the variants, among which the search learns to choose
    cdef int32_t kinds[MAX_VARIANTS]  # by variant: what it does
    cdef int32_t sources[MAX_VARIANTS]  # by variant: how it finds its items
    cdef int32_t size  # the number of items
    cdef uint64_t rng

    cdef int32_t[:, ::1] near  # each item's neighbours, most recently joined or nearest first
    cdef bint learns_near  # false where the user has named them
    cdef int32_t recent[RECENT]  # a ring of items that accepted moves have touched
    cdef uint64_t recent_count  # how many have been put in the ring
    cdef uint64_t touches  # how often any item has been touched
    cdef uint64_t[::1] touched_at  # by item: the value of `touches` when it last moved

    # Draws a move of this variant. Returns false if it came to nothing.
    cdef bint propose(self, int32_t variant) noexcept nogil

    # Returns whether the measure has a delta for moves of this variant.
    cdef bint has_delta(self, Measure measure, int32_t variant) noexcept nogil

    # Returns the user's delta for the proposed move, without the measure's sign.
    cdef double delta(self, Measure measure) except? NAN nogil

    # Returns how much the proposed move raises the guide, or 0 if there is none.
    cdef double guide_rise(self) noexcept nogil

    # Makes the proposed move in `trial`.
    cdef void write(self) noexcept nogil

    # Takes back `write`.
    cdef void undo(self) noexcept nogil

    # Makes the written move in `current` too, and learns from it. Returns its reach, which is
    # small for a move that changes little or that takes back a recent one.
    cdef int32_t accept(self) noexcept nogil

    # Returns one of an item's neighbours, or for `NEAR_OF_NEAR` one of theirs.
    cdef int32_t draw_near(self, int32_t item, int32_t source) noexcept nogil

    # Returns any item, or for `ACTIVE` one that a recent move has touched.
    cdef int32_t draw_item(self, int32_t source) noexcept nogil

    # Notes that an accepted move has touched an item. Returns for how many touches it had rested.
    cdef int32_t touch(self, int32_t item) noexcept nogil

    # Notes that an accepted move has brought two items together.
    cdef void join(self, int32_t item, int32_t other) noexcept nogil
