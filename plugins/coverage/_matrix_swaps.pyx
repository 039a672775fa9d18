"""Greedy construction and swap search on a covering matrix."""

cimport cython
from libc.math cimport exp, log

from heurion.plugins.coverage._swaps cimport Row, Slot
from heurion.solving._random cimport random_below, random_unit

import numpy as np

# How much dearer money gets, in proportion, as spending passes the budget. It starts low, so that
# dear columns can come and go, and grows by this exponent, so that the end fits the budget closely.
cdef double FIRST_STIFFNESS = 0.3, STIFFENING = 6.5
cdef enum:
    MOST_FLIPS = 1000  # in one move


@cython.final
cdef class MatrixSwaps(Swaps):
    def __init__(self, cover, duals, seed):
        super().__init__(cover.weights, cover.secured, cover.limits, cover.unit, duals.rate, seed)
        self.column_offsets, self.column_rows = cover.columns.offsets, cover.columns.targets
        self.row_offsets, self.row_columns = cover.rows.offsets, cover.rows.targets
        self.column_weights, self.sizes = cover.column_weights, duals.sizes(cover.limits)
        self.queue = Heaps([len(cover.nodes)], breaks_ties=False)
        self.gains = np.zeros(len(cover.nodes), np.int64)
        self.slot_of = np.zeros(len(cover.nodes), np.int32)
        self.flipped = np.zeros(MOST_FLIPS, np.int32)

    def solve(self, const double[::1] preferences, int64_t effort, double heat):
        """Builds and anneals. Returns the value and the columns of the best solution found."""
        with nogil:
            self.build(preferences)
            self.improve(effort, heat)
        return self.result()

    cdef Members members(self, int32_t column) noexcept nogil:
        cdef int32_t first = self.column_offsets[column], last = self.column_offsets[column + 1]
        return Members(&self.column_rows[first], last - first)

    cdef int32_t candidate(self) noexcept nogil:
        """Returns a random column of a random open row."""
        cdef int32_t row = self.open_rows[random_below(&self.random, self.open_count)]
        cdef int32_t first = self.row_offsets[row], count = self.row_offsets[row + 1] - first
        return self.row_columns[first + random_below(&self.random, count)]

    cdef void build(self, const double[::1] preferences) noexcept nogil:
        cdef int32_t column
        cdef int64_t gain
        cdef double priority
        self.clear()
        self.queue.size[0] = 0
        for column in range(self.sizes.shape[0]):
            priority = -preferences[column] / self.sizes[column] * self.column_weights[column]
            self.queue.push(0, priority, column)
        while self.size < self.k and self.queue.size[0]:
            column = self.queue.at(0, 0).item
            gain = gain_of(self, column) if self.spent + self.costs[column] <= self.budget else 0
            priority = -preferences[column] / self.sizes[column] * gain
            if gain == 0:
                self.queue.remove(0, 0)
            elif priority > self.queue.at(0, 0).key:
                self.queue.replace(0, 0, priority, column)
            else:  # gains only fall, so a leader that is up to date is the best
                self.enter(self.queue.remove(0, 0), self.members(column))
        self.save()

    cdef void improve(self, int64_t effort, double heat) noexcept nogil:
        if self.full_rate:
            self.rebuild(effort * 9 // 10, heat)
            effort, heat = effort // 10, heat / 10
        self.anneal(effort, heat)

    cdef void rebuild(self, int64_t effort, double heat) noexcept nogil:
        cdef int64_t end = self.work + effort
        cdef int32_t column, place, at
        cdef double before, left, stiffness
        self.slot_of[:] = -1
        for place in range(self.size):
            self.slot_of[self.slots[self.order[place]].column] = self.order[place]
        for column in range(self.gains.shape[0]):
            self.gains[column] = gain_of(self, column)
        while self.work < end:
            self.work += 20
            column = random_below(&self.random, self.gains.shape[0])
            if self.slot_of[column] < 0 and self.size == self.k:
                continue
            left = (end - self.work) / <double>effort
            stiffness = FIRST_STIFFNESS * exp(STIFFENING * (1 - left) ** 2)
            before = net_value(self, stiffness)
            self.rate = self.full_rate * (1 + stiffness * (self.spent / self.budget - 1))
            repair(self, column)
            before += heat * self.unit * left * log(1 - random_unit(&self.random))
            if net_value(self, stiffness) < before:
                for at in range(self.flips - 1, -1, -1):
                    flip(self, self.flipped[at])
            elif self.value > self.best_value and self.spent <= self.budget:
                self.save()


cdef inline int64_t gain_of(MatrixSwaps self, int32_t column) noexcept nogil:
    """Returns the weight of a column's open rows."""
    cdef int32_t at, row
    cdef int64_t gain = 0
    for at in range(self.column_offsets[column], self.column_offsets[column + 1]):
        row = self.column_rows[at]
        gain += self.rows[row].weight * (self.rows[row].count == 0)
    return gain


cdef inline double net_value(MatrixSwaps self, double stiffness) noexcept nogil:
    """Charges for money at a rate that rises with spending, which holds that near the budget."""
    cdef double excess = self.spent - self.budget
    return self.value - self.full_rate * excess * (1 + stiffness * excess / (2 * self.budget))


cdef void repair(MatrixSwaps self, int32_t first) noexcept nogil:
    """Flips a column, and then greedily each one nearby for which that has come to pay."""
    cdef int32_t done = 0, column, at, row, other
    cdef Row* entry
    cdef Slot* slot
    flip(self, first)
    self.flipped[0], self.flips = first, 1
    while done < self.flips:
        column, done = self.flipped[done], done + 1
        self.work += self.column_offsets[column + 1] - self.column_offsets[column]
        for at in range(self.column_offsets[column], self.column_offsets[column + 1]):
            row, other = self.column_rows[at], -1
            entry = &self.rows[row]
            if entry.count == 0 and self.size < self.k:
                other = best_column(self, row, first)
            elif entry.count == 2 and self.slot_of[column] >= 0:
                slot = &self.slots[entry.slots ^ self.slot_of[column]]
                other = slot.column if slot.loss < self.rate * slot.cost else -1
            if other >= 0 and other != first and self.flips < MOST_FLIPS:
                flip(self, other)
                self.flipped[self.flips], self.flips = other, self.flips + 1


cdef inline int32_t best_column(MatrixSwaps self, int32_t row, int32_t barred) noexcept nogil:
    """Returns the row's column that gains the most over its charge, or -1 if none gains."""
    cdef int32_t at, column, best = -1
    cdef double net, most = 0
    self.work += self.row_offsets[row + 1] - self.row_offsets[row]
    for at in range(self.row_offsets[row], self.row_offsets[row + 1]):
        column = self.row_columns[at]
        net = self.gains[column] - self.rate * self.costs[column]
        if net > most and column != barred:
            most, best = net, column
    return best


cdef void flip(MatrixSwaps self, int32_t column) noexcept nogil:
    """Picks a column or drops it, and updates the gains of those that share rows with it."""
    cdef bint enters = self.slot_of[column] < 0
    cdef int32_t at, row, place
    cdef int64_t change
    if enters:
        self.slot_of[column] = self.order[self.size]
        self.enter(column, self.members(column))
    else:
        self.leave(self.slot_of[column])
        self.slot_of[column] = -1
    for at in range(self.column_offsets[column], self.column_offsets[column + 1]):
        row = self.column_rows[at]
        if self.rows[row].count == enters:
            change = -self.rows[row].weight if enters else self.rows[row].weight
            self.work += self.row_offsets[row + 1] - self.row_offsets[row]
            for place in range(self.row_offsets[row], self.row_offsets[row + 1]):
                self.gains[self.row_columns[place]] += change
