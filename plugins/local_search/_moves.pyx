"""What all kinds of move share: their variants, and a memory of the items that go together."""

from heurion.solving._random cimport random_below

import numpy as np

SOURCE_NAMES = {ANYWHERE: "", NEAR: " near", NEAR_OF_NEAR: " near of near", ACTIVE: " active"}
LEARNED_NEIGHBOURS = 16


cdef class Moves:
    """`variants` holds a name, a kind and a source for each. `near` is None to have it learned."""

    def __init__(self, start, variants, near, rng):
        self.current, self.trial, self.size = start.copy(), start.copy(), len(start)
        self.names = []
        for variant, (name, kind, source) in enumerate(variants):
            self.kinds[variant], self.sources[variant] = kind, source
            self.names.append(name + SOURCE_NAMES.get(source, f" {int(source)}+"))
        self.rng = rng.integers(2**63)
        self.learns_near = near is None
        if near is None:
            near = rng.integers(self.size, size=(self.size, LEARNED_NEIGHBOURS), dtype=np.int32)
        self.near = np.array(near, np.int32, order="C")
        self.activate(rng.integers(self.size, size=RECENT))
        self.touched_at, self.touches = np.zeros(self.size, np.uint64), RECENT

    def load(self, solution):
        """Makes this the current solution."""
        self.current[:] = self.trial[:] = solution

    def activate(self, items):
        """Makes these the active items, as if recent moves had touched only them."""
        self.recent = np.resize(items, RECENT)

    def describe_delta(self, measure):
        """Returns the name of the user's delta for the proposed move, and words for that move."""
        raise NotImplementedError

    cdef bint propose(self, int32_t variant) noexcept nogil:
        return False

    cdef bint has_delta(self, Measure measure, int32_t variant) noexcept nogil:
        return False

    cdef double delta(self, Measure measure) except? NAN nogil:
        return 0

    cdef double guide_rise(self) noexcept nogil:
        return 0

    cdef void write(self) noexcept nogil:
        pass

    cdef void undo(self) noexcept nogil:
        pass

    cdef int32_t accept(self) noexcept nogil:
        return 0

    cdef int32_t draw_near(self, int32_t item, int32_t source) noexcept nogil:
        cdef int32_t width = self.near.shape[1], place, _
        for _ in range(2 if source == NEAR_OF_NEAR else 1):
            # The lower of two draws favours the front of the list.
            place = min(random_below(&self.rng, width), random_below(&self.rng, width))
            item = self.near[item, place]
        return item

    cdef int32_t draw_item(self, int32_t source) noexcept nogil:
        if source == ACTIVE:
            return self.recent[random_below(&self.rng, RECENT)]
        return random_below(&self.rng, self.size)

    cdef int32_t touch(self, int32_t item) noexcept nogil:
        self.touches += 1
        cdef uint64_t rest = self.touches - self.touched_at[item]
        self.touched_at[item] = self.touches
        if rest >= MIN_REST:
            self.recent[self.recent_count % RECENT] = item
            self.recent_count += 1
        return min(rest, RECENT)

    cdef void join(self, int32_t item, int32_t other) noexcept nogil:
        if self.learns_near:
            move_to_front(&self.near[item, 0], self.near.shape[1], other)
            move_to_front(&self.near[other, 0], self.near.shape[1], item)


cdef inline void move_to_front(int32_t* row, int32_t width, int32_t item) noexcept nogil:
    """Puts an item first in a row. If it was not in the row, the last one drops out."""
    cdef int32_t place, carried = item
    for place in range(width):
        row[place], carried = carried, row[place]
        if carried == item:
            break
