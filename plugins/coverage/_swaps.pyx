"""Swap search for maximum coverage. Its contract is in the .pxd."""

from libc.math cimport INFINITY, log, sqrt

from heurion.solving._random cimport random_below, random_unit

import numpy as np

ROW = np.dtype([("weight", np.int64), ("count", np.int32), ("slots", np.int32)])
SLOT = np.dtype(
    [("loss", np.int64), ("regained", np.int64), ("cost", float), ("column", "i4"), ("place", "i4")]
)

cdef enum:
    WINDOW = 128  # the most slots that are searched for one to free, so that a large k costs little
    NO_CHANCE = 12  # temperatures of loss, beyond which no number is drawn
cdef double OVERDRAFT = 0.2  # how far past the budget an annealing may go at first


cdef class Swaps:
    def __init__(self, weights, secured, limits, unit, rate, seed):
        rows = np.zeros(len(weights), ROW)
        rows["weight"] = weights
        self.rows, self.slots = rows, np.zeros(limits.k + 2, SLOT)
        self.open_rows, self.open_places = np.zeros((2, len(rows) + 1), np.int32)
        self.k, self.budget, self.costs = limits.k, limits.budget, limits.costs
        self.order, self.overlapped, self.leaving, self.best = np.zeros((4, self.k + 2), np.int32)
        self.secured, self.unit, self.full_rate, self.random = secured, unit, rate, seed
        self.clear()

    def result(self):
        """Returns the value and the columns of the best solution found."""
        return self.best_value, np.array(self.best[: self.best_size])

    cdef Members members(self, int32_t column) noexcept nogil:
        return Members(NULL, 0)

    cdef int32_t candidate(self) noexcept nogil:
        return 0

    cdef void clear(self) noexcept nogil:
        cdef int32_t row, slot, count = 0
        for row in range(self.rows.shape[0]):
            self.rows[row].count, self.rows[row].slots = 2 * (self.rows[row].weight == 0), 0
            self.open_rows[count], self.open_places[row] = row, count
            count += self.rows[row].weight != 0
        for slot in range(self.k + 1):
            self.order[slot] = self.slots[slot].place = slot
        self.open_count, self.size, self.spent, self.value = count, 0, 0, self.secured
        self.save()

    cdef void enter(self, int32_t column, Members members) noexcept nogil:
        cdef int32_t at, row, last, slot = self.order[self.size]
        cdef int64_t gain = 0
        cdef Row* entry
        for at in range(members.count):
            row = members.rows[at]
            entry = &self.rows[row]
            if entry.count == 0:
                gain += entry.weight
                self.open_count -= 1
                last = self.open_rows[self.open_count]
                self.open_rows[self.open_places[row]] = last
                self.open_places[last] = self.open_places[row]
            elif entry.count == 1:
                self.slots[entry.slots].loss -= entry.weight
            entry.count += 1
            entry.slots ^= slot
        self.slots[slot] = Slot(gain, 0, self.costs[column], column, self.size)
        self.size += 1
        self.value += gain
        self.spent += self.costs[column]
        self.work += members.count

    cdef void leave(self, int32_t slot) noexcept nogil:
        cdef Members members = self.members(self.slots[slot].column)
        cdef int32_t at, row
        cdef Row* entry
        self.size -= 1
        self.value -= self.slots[slot].loss
        self.spent -= self.slots[slot].cost
        move_slot(self, slot, self.size)
        for at in range(members.count):
            row = members.rows[at]
            entry = &self.rows[row]
            entry.count -= 1
            entry.slots ^= slot
            if entry.count == 0:
                self.open_rows[self.open_count], self.open_places[row] = row, self.open_count
                self.open_count += 1
            elif entry.count == 1:
                self.slots[entry.slots].loss += entry.weight
        self.work += 2 * members.count

    cdef void save(self) noexcept nogil:
        cdef int32_t place
        for place in range(self.size):
            self.best[place] = self.slots[self.order[place]].column
        self.best_size, self.best_value, self.is_unsaved = self.size, self.value, False

    cdef void anneal(self, int64_t effort, double heat) noexcept nogil:
        cdef int64_t end = self.work + effort
        cdef int32_t column
        cdef double left
        # In a large solution some part is always disturbed, unless it is kept much cooler.
        cdef double calm = min(1.0, <double>WINDOW / max(self.size, 1)), coolest = 0.4 * calm
        self.rate, self.limit, self.weakest = self.full_rate, self.budget, self.order[0]
        find_weakest(self)
        heat *= calm * sqrt(self.unit * (self.unit + typical_loss(self)))  # as sums scatter
        while self.work < end and self.k and (self.open_count or self.spent > self.budget):
            left = (end - self.work) / <double>effort
            self.work += 10
            if self.budget:
                steer(self, left)
            column = self.candidate() if self.open_count else -1
            if column >= 0 and self.costs[column] <= self.budget:
                try_column(self, column, heat * (coolest + (1 - coolest) * left))
        if self.is_unsaved:
            self.save()


cdef inline void move_slot(Swaps self, int32_t slot, int32_t place) noexcept nogil:
    """Lets a slot change places in `order` with the one that is there."""
    cdef int32_t other = self.order[place], old = self.slots[slot].place
    self.order[old], self.slots[other].place = other, old
    self.order[place], self.slots[slot].place = slot, place


cdef inline void steer(Swaps self, double left) noexcept nogil:
    """Sets the limit and the rate for what is left of an annealing, and frees a slot if need be.

    The rate rises with spending, which holds that near the budget. At the very end it falls to 0,
    so that the last money is used.
    """
    self.limit = self.budget * (1 + OVERDRAFT * max(0.0, left - 0.1))
    self.rate = self.full_rate * self.spent / self.budget * min(1.0, 50 * left)
    if self.size and (self.spent > self.limit or margin(self, self.weakest) < 0):
        if self.is_unsaved:
            self.save()
        self.leave(self.weakest)
        conclude(self)


cdef inline void try_column(Swaps self, int32_t column, double temperature) noexcept nogil:
    cdef Members members = self.members(column)
    cdef int64_t gain = weigh(self, members)
    cdef bint moves = gain > 0 and plan(self, gain, self.costs[column], temperature)
    cdef int32_t i
    if moves and self.is_unsaved:
        if self.budget or (self.leavers and gain < net_loss(self, self.leaving[0])):
            self.save()
    for i in range(self.overlaps):
        self.slots[self.overlapped[i]].regained = 0
    if moves:
        self.enter(column, members)
        for i in range(self.leavers):
            self.leave(self.leaving[i])
        conclude(self)


cdef inline void conclude(Swaps self) noexcept nogil:
    find_weakest(self)
    if self.value > self.best_value and self.spent <= self.budget:
        self.best_value, self.is_unsaved = self.value, True


cdef inline int64_t weigh(Swaps self, Members members) noexcept nogil:
    """Returns the weight of the open rows among these, and finds the slots that they overlap."""
    cdef int32_t at, slot, overlaps = 0, spare = self.k + 1
    cdef int64_t gain = 0
    cdef Row* entry
    for at in range(members.count):
        entry = &self.rows[members.rows[at]]
        gain += entry.weight * (entry.count == 0)
        slot = entry.slots if entry.count == 1 else spare  # the spare slot saves a branch
        self.overlapped[overlaps] = slot
        overlaps += (self.slots[slot].regained == 0) & (entry.count == 1)
        self.slots[slot].regained += entry.weight
    self.slots[spare].regained, self.overlaps = 0, overlaps
    self.work += members.count
    return gain


cdef inline int64_t net_loss(Swaps self, int32_t slot) noexcept nogil:
    return self.slots[slot].loss - self.slots[slot].regained


cdef inline double margin(Swaps self, int32_t slot) noexcept nogil:
    """Returns what it costs to free a slot for the entering column, less the money set free."""
    return net_loss(self, slot) - self.rate * self.slots[slot].cost


cdef inline bint plan(Swaps self, int64_t gain, double cost, double temperature) noexcept nogil:
    """Chooses the slots that would leave, and tells whether the Metropolis rule accepts that."""
    cdef double change = gain - self.rate * cost, lack = self.spent + cost - self.limit
    cdef double least = margin(self, self.weakest) if self.size else INFINITY, relief = 0, each
    cdef int32_t i, slot = self.weakest
    for i in range(self.overlaps):
        each = margin(self, self.overlapped[i])
        relief -= min(each, 0.0)
        if each <= least:
            least, slot = each, self.overlapped[i]
    self.leaving[0], self.leavers = slot, lack > 0 or self.size == self.k or least < 0
    cdef bint is_simple = lack <= 0 or lack <= self.slots[slot].cost
    cdef double hope = change - (least if self.leavers else 0) + (0 if is_simple else relief)
    if hope < -NO_CHANCE * temperature:
        return False
    cdef double needed = temperature * log(1 - random_unit(&self.random))
    return hope >= needed and (is_simple or plan_savings(self, lack, change - needed))


cdef bint plan_savings(Swaps self, double lack, double allowed) noexcept nogil:
    """Lists slots that free this much money, each at the least margin for what it frees.

    Tells whether their margins stay within `allowed`. Rows that only they share are overlooked.
    """
    cdef int32_t i, slot, chosen, place, window = min(self.size, <int32_t>WINDOW)
    cdef double ratio, least
    self.leavers = 0
    while lack > 0:
        # Slots that are listed move to the end of `order`, where the search does not look.
        least, chosen, place = INFINITY, -1, random_below(&self.random, self.size - self.leavers)
        for i in range(self.overlaps + min(window, self.size - self.leavers)):
            if i < self.overlaps:
                slot = self.overlapped[i]
            else:
                place = place + 1 if place + 1 < self.size - self.leavers else 0
                slot = self.order[place]
            if self.slots[slot].cost > 0 and self.slots[slot].place < self.size - self.leavers:
                ratio = margin(self, slot) / min(self.slots[slot].cost, lack)
                if ratio < least:
                    least, chosen = ratio, slot
        self.work += 2 * (self.overlaps + window)
        if chosen < 0:
            return False
        allowed -= margin(self, chosen)
        if allowed < 0 <= least:
            return False
        lack -= self.slots[chosen].cost
        self.leaving[self.leavers] = chosen
        self.leavers += 1
        move_slot(self, chosen, self.size - self.leavers)
    return allowed >= 0


cdef inline void find_weakest(Swaps self) noexcept nogil:
    """The search starts anywhere, so that ties take turns."""
    cdef int32_t i, place = random_below(&self.random, self.size), before = self.weakest
    cdef int32_t weakest = before, window = min(self.size, <int32_t>WINDOW)
    cdef double each, least = INFINITY
    for i in range(window):
        place = place + 1 if place + 1 < self.size else 0
        each = margin(self, self.order[place])
        if each < least:
            least, weakest = each, self.order[place]
    if self.slots[before].place >= self.size or margin(self, before) >= least:
        self.weakest = weakest
    self.work += window


cdef double typical_loss(Swaps self) noexcept nogil:
    """Returns the size of the columns that are swapped most: the least, unless costs differ."""
    cdef int32_t place
    cdef double roots = 0
    if self.size == 0:
        return 0
    if self.full_rate == 0:
        return self.slots[self.weakest].loss
    for place in range(self.size):
        roots += sqrt(<double>self.slots[self.order[place]].loss)
    return (roots / self.size) ** 2
