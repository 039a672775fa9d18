"""Moves on an order of items, and on random keys through the order of their values."""

cimport cython
from libc.math cimport NAN, fabs
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from heurion.plugins.local_search._measure cimport Measure, index
from heurion.plugins.local_search._moves cimport ACTIVE, ANYWHERE, NEAR, NEAR_OF_NEAR, Moves
from heurion.solving._heaps cimport Heaps
from heurion.solving._random cimport random_below, random_bits, random_unit

import numpy as np

cdef enum Kind:
    SWAP
    REVERSAL
    INSERTION  # a shift of one item
    BLOCK  # a shift of 2 or 3 items
    EXCHANGE  # a shift of any length
    REDRAW  # a new value for one key

cdef enum:
    DISTANCE_RATIO = 4  # between the longest and the shortest moves of one variant


def order_variants(size):
    """Returns each kind of move at each range of distances, and guided by neighbours."""
    distances = [DISTANCE_RATIO**power for power in range(12) if DISTANCE_RATIO**power < size]
    kinds = {"swap": SWAP, "reversal": REVERSAL, "insertion": INSERTION, "block": BLOCK}
    return [
        *((name, kind, distance) for name, kind in kinds.items() for distance in distances),
        *((name, kind, near) for name, kind in kinds.items() for near in (NEAR, NEAR_OF_NEAR)),
        ("exchange", EXCHANGE, NEAR),
    ]


cdef class OrderMoves(Moves):
    """Swaps, reversals and shifts, with their positions as `PermutationProblem` defines them."""

    cdef index[::1] order, trial_order
    cdef int32_t[::1] position  # of each item in `order`
    # The proposed move changes nothing outside order[first:end]. A shift puts order[middle:end]
    # before order[first:middle].
    cdef int32_t kind, first, middle, end

    def __init__(self, start, near, rng):
        Moves.__init__(self, start, order_variants(len(start)), near, rng)
        self.order, self.trial_order = self.current, self.trial

    def load(self, solution):
        """Makes this the current solution."""
        Moves.load(self, solution)
        self.position = np.argsort(solution).astype(np.int32)
        for cut in range(self.size):  # a good start shows which items go together
            self.join_across(cut)

    def describe_delta(self, measure):
        """Returns the name of the user's delta for the proposed move, and words for that move."""
        if self.kind == SWAP:
            return "swap_delta", f"i={self.first}, j={self.end - 1}"
        if self.kind == REVERSAL:
            return "reversal_delta", f"i={self.first}, j={self.end}"
        return "shift_delta", f"i={self.first}, j={self.middle}, k={self.end}"

    cdef bint propose(self, int32_t variant) noexcept nogil:
        cdef int32_t source = self.sources[variant]
        self.kind = self.kinds[variant]
        if source > 0:
            self.draw_by_distance(source)
        elif self.kind == EXCHANGE:
            self.draw_exchange()
        else:
            self.draw_beside_neighbour(source)
        if self.first < 0 or self.end > self.size or self.end - self.first < 2:
            return False
        if self.kind == SWAP:
            return True
        if self.end - self.first == self.size:
            return False
        return self.kind == REVERSAL or self.first < self.middle < self.end

    cdef inline int32_t draw_length(self) noexcept nogil:
        return 2 + random_below(&self.rng, 2) if self.kind == BLOCK else 1

    cdef inline void draw_by_distance(self, int32_t shortest) noexcept nogil:
        """Draws a move between two positions that are at least `shortest` apart."""
        cdef int32_t places = self.size - shortest
        cdef int32_t spread = min((DISTANCE_RATIO - 1) * shortest, places)
        cdef int32_t distance = shortest + random_below(&self.rng, spread)
        cdef int32_t length = self.draw_length()
        # A move that passes the end is refused, which leaves all pairs of positions equally likely.
        self.first = random_below(&self.rng, places)
        self.end = self.first + distance + 1
        self.middle = self.first + length if random_bits(&self.rng) & 1 else self.end - length

    cdef inline void draw_beside_neighbour(self, int32_t source) noexcept nogil:
        """Draws a move that brings an item next to one of its neighbours."""
        cdef int32_t here = random_below(&self.rng, self.size)
        cdef int32_t there = self.position[self.draw_near(self.order[here], source)]
        cdef int32_t after = random_bits(&self.rng) & 1, length, start, gap
        if self.kind == SWAP:
            there += 2 * after - 1
            self.first, self.end = min(here, there), max(here, there) + 1
        elif self.kind == REVERSAL:
            self.first, self.end = min(here, there) + after, max(here, there) + after
        else:
            length = self.draw_length()
            start, gap = here if after else here + 1 - length, there + after
            if gap < start:
                self.first, self.middle, self.end = gap, start, start + length
            else:
                self.first, self.middle, self.end = start, start + length, gap

    cdef inline void draw_exchange(self) noexcept nogil:
        """Draws a shift of any length that brings two pairs of neighbours together."""
        cdef int32_t a = 1 + random_below(&self.rng, self.size)
        cdef int32_t b = self.position[self.draw_near(self.order[a - 1], NEAR)]
        cdef int32_t c = self.position[self.draw_near(self.order[max(b - 1, 0)], NEAR)]
        # The three cuts must be in order around a circle, so some rotation of them ascends.
        while a > min(b, c):
            a, b, c = b, c, a
        self.first, self.middle, self.end = a, b, c

    cdef bint has_delta(self, Measure measure, int32_t variant) noexcept nogil:
        if self.kinds[variant] == SWAP:
            return measure.swap is not None
        if self.kinds[variant] == REVERSAL:
            return measure.reversal is not None
        return measure.shift is not None

    cdef double delta(self, Measure measure) except? NAN nogil:
        if self.kind == SWAP:
            return measure.swap.call(self.first, self.end - 1, 0)
        if self.kind == REVERSAL:
            return measure.reversal.call(self.first, self.end, 0)
        return measure.shift.call(self.first, self.middle, self.end)

    cdef void write(self) noexcept nogil:
        cdef const index* old = &self.order[self.first]
        cdef index* new = &self.trial_order[self.first]
        cdef index place, length = self.end - self.first, head = self.middle - self.first
        if self.kind == SWAP:
            new[0], new[length - 1] = old[length - 1], old[0]
        elif self.kind == REVERSAL:
            for place in range(length):
                new[place] = old[length - 1 - place]
        else:
            memcpy(new, old + head, (length - head) * sizeof(index))
            memcpy(new + length - head, old, head * sizeof(index))

    cdef void undo(self) noexcept nogil:
        cdef index length = self.end - self.first
        if self.kind == SWAP:
            self.trial_order[self.first] = self.order[self.first]
            self.trial_order[self.end - 1] = self.order[self.end - 1]
        else:
            memcpy(&self.trial_order[self.first], &self.order[self.first], length * sizeof(index))

    cdef int32_t accept(self) noexcept nogil:
        cdef int32_t place = self.first, step = self.end - 1 - place if self.kind == SWAP else 1
        while place < self.end:
            self.order[place] = self.trial_order[place]
            self.position[self.order[place]] = place
            place += step
        self.join_across(self.first)
        self.join_across(self.end)
        if self.kind == SWAP:
            self.join_across(self.first + 1)
            self.join_across(self.end - 1)
        elif self.kind != REVERSAL:
            self.join_across(self.first + self.end - self.middle)
        # If the order is a tour, a move from one end to the other is a short one.
        return min(self.end - 1 - self.first, self.size + 1 - self.end + self.first)

    cdef inline void join_across(self, int32_t cut) noexcept nogil:
        """Notes the new pair of items on either side of a cut."""
        if 0 < cut < self.size:
            self.join(self.order[cut - 1], self.order[cut])


@cython.final
cdef class KeyMoves(OrderMoves):
    """Gives one key a new value, or hands the keys' values out again in a changed order.

    The decoder may rewrite any of the trial keys, and an accepted move keeps what it wrote.
    """

    cdef double[::1] keys, trial_keys
    cdef Heaps heap  # for sorting
    cdef int32_t item  # whose key a redraw replaces
    cdef double value  # with this one

    def __init__(self, start, rng):
        redraws = [("redraw", REDRAW, source) for source in (ANYWHERE, ACTIVE)]
        Moves.__init__(self, start, order_variants(len(start)) + redraws, None, rng)
        self.keys, self.trial_keys = self.current, self.trial
        self.order, self.trial_order = np.arange(self.size), np.arange(self.size)
        self.position, self.heap = np.empty(self.size, np.int32), Heaps([self.size])

    def load(self, solution):
        """Makes these the current keys."""
        Moves.load(self, solution)
        self.sort()

    cdef bint propose(self, int32_t variant) noexcept nogil:
        if self.kinds[variant] != REDRAW:
            return OrderMoves.propose(self, variant)
        self.kind, self.value = REDRAW, random_unit(&self.rng)
        self.item = self.draw_item(self.sources[variant])
        return True

    cdef void write(self) noexcept nogil:
        cdef int32_t place
        memcpy(&self.trial_keys[0], &self.keys[0], self.size * sizeof(double))
        if self.kind == REDRAW:
            self.trial_keys[self.item] = self.value
            return
        OrderMoves.write(self)
        for place in range(self.first, self.end):
            self.trial_keys[self.trial_order[place]] = self.keys[self.order[place]]

    cdef void undo(self) noexcept nogil:
        if self.kind != REDRAW:
            OrderMoves.undo(self)

    cdef int32_t accept(self) noexcept nogil:
        cdef int32_t place, reach
        if self.kind == REDRAW:
            self.touch(self.item)
            reach = 1 + <int32_t>(self.size * min(fabs(self.value - self.keys[self.item]), 1))
            self.reinsert()
        else:
            reach = OrderMoves.accept(self)
        memcpy(&self.keys[0], &self.trial_keys[0], self.size * sizeof(double))
        for place in range(1, self.size):
            if self.keys[self.order[place]] < self.keys[self.order[place - 1]]:
                self.sort()
                break
        return reach

    cdef inline void reinsert(self) noexcept nogil:
        """Moves the redrawn key to its place in the order, which spares a sort."""
        cdef int32_t place = self.position[self.item]
        while place > 0 and self.keys[self.order[place - 1]] > self.value:
            self.put(self.order[place - 1], place)
            place -= 1
        while place + 1 < self.size and self.keys[self.order[place + 1]] < self.value:
            self.put(self.order[place + 1], place)
            place += 1
        self.put(self.item, place)

    cdef inline void put(self, index item, int32_t place) noexcept nogil:
        self.order[place] = self.trial_order[place] = item
        self.position[item] = place

    cdef void sort(self) noexcept nogil:
        """Puts the order in step with the keys."""
        cdef int32_t item, place
        for item in range(self.size):
            self.heap.push(0, self.keys[item], item)
        for place in range(self.size):
            self.put(self.heap.remove(0, 0), place)
