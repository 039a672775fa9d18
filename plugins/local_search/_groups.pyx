"""Moves that give a few items new values: in or out of a subset, or another group."""

cimport cython
from libc.math cimport NAN
from libc.stdint cimport int32_t, uint8_t

from heurion.plugins.local_search._guides cimport Guide
from heurion.plugins.local_search._measure cimport Measure, index
from heurion.plugins.local_search._moves cimport ACTIVE, ANYWHERE, NEAR, Moves
from heurion.solving._random cimport random_below

import numpy as np

cdef enum:
    MAX_CHANGES = 3
    DRAWS = 6  # how often a guided move looks for an item on the right side of a subset


cdef class ChangeMoves(Moves):
    """A move is a short list of changes. Its delta is the sum of theirs, made one by one."""

    cdef void* values  # the data of `current`
    cdef void* trial_values
    cdef bint is_boolean  # whether they are bytes; otherwise they are of the type `index`
    cdef int32_t changes  # the length of the proposed move
    cdef int32_t items[MAX_CHANGES]
    cdef index old[MAX_CHANGES]
    cdef index new[MAX_CHANGES]

    def __init__(self, start, variants, near, rng):
        Moves.__init__(self, start, variants, near, rng)
        self.values = <void*><size_t>self.current.ctypes.data
        self.trial_values = <void*><size_t>self.trial.ctypes.data
        self.is_boolean = start.dtype == bool

    def describe_delta(self, measure):
        """Returns the name of the user's delta for the proposed move, and words for that move."""
        changes = list(zip(self.items, self.old, self.new))[: self.changes]
        return f"{measure}_delta", ", then ".join("item %d from %d to %d" % one for one in changes)

    cdef inline void put(self, void* values, int32_t item, index value) noexcept nogil:
        if self.is_boolean:
            (<uint8_t*>values)[item] = value
        else:
            (<index*>values)[item] = value

    cdef inline void put_all(self, void* values, const index* changed) noexcept nogil:
        """Gives the move's items their `old` or their `new` values."""
        cdef int32_t at
        for at in range(self.changes):
            self.put(values, self.items[at], changed[at])

    cdef inline bint add_change(self, int32_t item, index old, index new) noexcept nogil:
        """Adds to the proposed move. Returns false for no change, or an item that it has."""
        cdef int32_t at
        for at in range(self.changes):
            if self.items[at] == item:
                return False
        self.items[self.changes], self.old[self.changes], self.new[self.changes] = item, old, new
        self.changes += 1
        return old != new

    cdef bint has_delta(self, Measure measure, int32_t variant) noexcept nogil:
        return measure.change is not None

    cdef double delta(self, Measure measure) except? NAN nogil:
        cdef double total = 0
        cdef int32_t at
        for at in range(self.changes):
            total += measure.change.call(self.items[at], self.new[at], 0)
            self.put(self.values, self.items[at], self.new[at])
        self.put_all(self.values, self.old)
        return total

    cdef void write(self) noexcept nogil:
        self.put_all(self.trial_values, self.new)

    cdef void undo(self) noexcept nogil:
        self.put_all(self.trial_values, self.old)

    cdef int32_t accept(self) noexcept nogil:
        cdef int32_t at, reach = 0
        for at in range(self.changes):
            self.put(self.values, self.items[at], self.new[at])
            reach = max(reach, self.touch(self.items[at]))
            if at:
                self.join(self.items[0], self.items[at])
        return reach


@cython.final
cdef class SubsetMoves(ChangeMoves):
    """Adds and drops up to three items. If their number is `fixed`, it only swaps one for one."""

    cdef int32_t[::1] members  # the chosen items, followed by the others
    cdef int32_t[::1] place  # of each item in `members`
    cdef int32_t count  # of chosen items

    def __init__(self, start, fixed, near, rng):
        # Below a leading 1, each bit of a kind says whether to drop (1) or add (0), lowest first.
        single = {} if fixed else {"add": 0b10, "drop": 0b11}
        several = {} if fixed else {"add two for one": 0b1001, "drop two for one": 0b1110}
        several["swap"] = 0b101
        variants = [
            *((*kind, source) for kind in single.items() for source in (ANYWHERE, ACTIVE)),
            *((*kind, source) for kind in several.items() for source in (ANYWHERE, ACTIVE, NEAR)),
        ]
        ChangeMoves.__init__(self, start, variants, near, rng)

    def load(self, solution):
        """Makes this the current solution."""
        Moves.load(self, solution)
        self.members = np.argsort(~solution, kind="stable").astype(np.int32)
        self.place = np.argsort(self.members).astype(np.int32)
        self.count = np.count_nonzero(solution)

    cdef bint propose(self, int32_t variant) noexcept nogil:
        cdef int32_t steps = self.kinds[variant], item
        self.changes = 0
        while steps > 1:
            item = self.draw(steps & 1, self.sources[variant])
            if item < 0 or not self.add_change(item, steps & 1, 1 - (steps & 1)):
                return False
            steps >>= 1
        return True

    cdef inline int32_t draw(self, bint chosen, int32_t source) noexcept nogil:
        """Returns a chosen item or an unchosen one, or -1 if it finds none."""
        cdef int32_t item, _, available = self.count if chosen else self.size - self.count
        if source == ANYWHERE or (source == NEAR and not self.changes):
            item = random_below(&self.rng, available) + (0 if chosen else self.count)
            return self.members[item] if available else -1
        for _ in range(DRAWS):
            item = self.draw_near(self.items[0], NEAR) if source == NEAR else self.draw_item(source)
            if (self.place[item] < self.count) == chosen:
                return item
        return -1

    cdef int32_t accept(self) noexcept nogil:
        cdef int32_t at, item, border, other
        for at in range(self.changes):
            item, border = self.items[at], self.count - self.old[at]
            other = self.members[border]
            self.members[self.place[item]], self.place[other] = other, self.place[item]
            self.members[border], self.place[item] = item, border
            self.count += self.new[at] - self.old[at]
        return ChangeMoves.accept(self)


cdef enum Kind:
    MOVE  # one item goes to another group
    SWAP  # two items exchange their groups
    PUSH  # one takes the group of another, which goes to a third


@cython.final
cdef class AssignmentMoves(ChangeMoves):
    """Moves one or two items to other groups."""

    cdef public int32_t groups  # no item moves to a group from this number on
    cdef Guide guide  # may be None

    def __init__(self, start, groups, near, rng, guide):
        kinds = ("move", MOVE), ("swap", SWAP), ("push", PUSH)
        variants = [(*kind, source) for kind in kinds for source in (ANYWHERE, ACTIVE, NEAR)]
        ChangeMoves.__init__(self, start, variants, near, rng)
        self.groups, self.guide = groups, guide

    def load(self, solution):
        """Makes this the current solution."""
        Moves.load(self, solution)
        if self.guide is not None:
            self.guide.load(solution)

    cdef bint propose(self, int32_t variant) noexcept nogil:
        cdef const index* group_of = <index*>self.values
        cdef int32_t kind = self.kinds[variant], source = self.sources[variant]
        cdef int32_t item = self.draw_item(source), other
        cdef index group
        self.changes = 0
        if kind == MOVE and source != NEAR:
            return self.add_change(item, group_of[item], random_below(&self.rng, self.groups))
        other = self.draw_near(item, NEAR) if source == NEAR else self.draw_item(source)
        if not self.add_change(item, group_of[item], group_of[other]):
            return False
        group = group_of[item] if kind == SWAP else random_below(&self.rng, self.groups)
        return kind == MOVE or self.add_change(other, group_of[other], group)

    cdef double guide_rise(self) noexcept nogil:
        cdef index* group_of = <index*>self.values
        cdef double total = 0
        cdef int32_t at
        if self.guide is None:
            return 0
        for at in range(self.changes):
            total += self.guide.rise(group_of, self.items[at], self.new[at])
            self.guide.move(self.items[at], self.old[at], self.new[at])
            group_of[self.items[at]] = self.new[at]
        for at in range(self.changes):
            self.guide.move(self.items[at], self.new[at], self.old[at])
            group_of[self.items[at]] = self.old[at]
        return total

    cdef int32_t accept(self) noexcept nogil:
        cdef int32_t at
        if self.guide is not None:
            for at in range(self.changes):
                self.guide.move(self.items[at], self.old[at], self.new[at])
        return ChangeMoves.accept(self)
