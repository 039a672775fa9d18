"""Greedy construction and swap search on a covering matrix."""

cimport cython
from libc.math cimport log, sqrt

from heurion.solving._random cimport random_below, random_unit

import numpy as np

ROW = np.dtype([(field, np.int32) for field in ("weight", "count", "slots", "place")])


@cython.final
cdef class Swaps:
    def __init__(self, cover, seed):
        self.column_offsets, self.column_rows = cover.columns.offsets, cover.columns.targets
        self.row_offsets, self.row_columns = cover.rows.offsets, cover.rows.targets
        self.column_weights = cover.column_weights
        rows = np.zeros(len(cover.weights), ROW)
        rows["weight"] = cover.weights
        self.rows, self.open_rows = rows, np.zeros(len(rows), np.int32)
        self.size, self.secured, self.random = min(cover.k, len(cover.nodes)), cover.secured, seed
        self.picked, self.best, self.losses, self.regained, self.overlapped = np.zeros(
            (5, self.size + 1), np.int32
        )
        self.queue = Heaps([len(cover.nodes)], breaks_ties=False)

    def solve(self, const double[::1] preferences, int64_t effort, double heat):
        """The value and the columns of the best solution found."""
        with nogil:
            self.build(preferences)
            self.anneal(effort, heat)
        return self.best_value, np.array(self.best[: self.size])

    cdef void build(self, const double[::1] preferences) noexcept nogil:
        cdef int32_t row, column, slot = 0
        cdef double priority
        self.open_count, self.value = self.rows.shape[0], self.secured
        for row in range(self.open_count):
            self.rows[row].count = self.rows[row].slots = 0
            self.rows[row].place = self.open_rows[row] = row
        self.queue.size[0] = 0
        for column in range(self.column_weights.shape[0]):
            self.queue.push(0, -preferences[column] * self.column_weights[column], column)
        while slot < self.size:  # gains only fall, so a leader that is up to date is the best
            column = self.queue.at(0, 0).item
            priority = -preferences[column] * self.gain(column)
            if priority > self.queue.at(0, 0).key:
                self.queue.replace(0, 0, priority, column)
            else:
                self.enter(self.queue.remove(0, 0), slot)
                slot += 1
        self.best[:] = self.picked
        self.best_value = self.value

    cdef void anneal(self, int64_t effort, double heat) noexcept nogil:
        """Tries a column that has an open row against the slot that it best replaces."""
        cdef int32_t column, length, cheapest
        cdef int64_t left = effort
        cdef Swap swap
        if self.size == 0:
            return
        cheapest = self.cheapest()
        heat *= sqrt(1.0 + self.losses[cheapest])  # gains are counts, which scatter as their root
        while left > 0 and self.open_count:
            column = self.candidate()
            length = self.column_offsets[column + 1] - self.column_offsets[column]
            swap = self.best_swap(column, cheapest)
            left -= 10 + length
            if not self.accepts(swap.change, heat * (0.4 + 0.6 * left / effort)):
                continue
            self.leave(swap.slot)
            self.enter(column, swap.slot)
            cheapest = self.cheapest()
            left -= self.size + 3 * length
            if self.value > self.best_value:
                self.best[:] = self.picked
                self.best_value = self.value

    cdef inline int32_t candidate(self) noexcept nogil:
        """A random column of a random open row."""
        cdef int32_t row = self.open_rows[random_below(&self.random, self.open_count)]
        cdef int32_t first = self.row_offsets[row], count = self.row_offsets[row + 1] - first
        return self.row_columns[first + random_below(&self.random, count)]

    cdef inline Swap best_swap(self, int32_t column, int32_t cheapest) noexcept nogil:
        """The slot to give up is the cheapest, or one whose own rows the column has too."""
        cdef int32_t at, slot, gain = 0, overlaps = 0, leaving = cheapest
        cdef int32_t loss = self.losses[cheapest]
        cdef Row* entry
        for at in range(self.column_offsets[column], self.column_offsets[column + 1]):
            entry = &self.rows[self.column_rows[at]]
            gain += entry.weight * (entry.count == 0)
            slot = entry.slots if entry.count == 1 else self.size  # a spare slot saves a branch
            self.overlapped[overlaps] = slot
            overlaps += (self.regained[slot] == 0) & (entry.count == 1)
            self.regained[slot] += entry.weight
        self.regained[self.size] = 0
        for at in range(overlaps):
            slot = self.overlapped[at]
            if self.losses[slot] - self.regained[slot] <= loss:
                leaving, loss = slot, self.losses[slot] - self.regained[slot]
            self.regained[slot] = 0
        return Swap(leaving, gain - loss)

    cdef inline bint accepts(self, int32_t change, double temperature) noexcept nogil:
        """The Metropolis rule, with no draw for a loss that has next to no chance."""
        if change >= 0:
            return True
        if change < -12 * temperature:
            return False
        return change >= temperature * log(1 - random_unit(&self.random))

    cdef int32_t gain(self, int32_t column) noexcept nogil:
        cdef int32_t at, gain = 0
        cdef Row* entry
        for at in range(self.column_offsets[column], self.column_offsets[column + 1]):
            entry = &self.rows[self.column_rows[at]]
            gain += entry.weight * (entry.count == 0)
        return gain

    cdef void enter(self, int32_t column, int32_t slot) noexcept nogil:
        cdef int32_t at, last
        cdef Row* entry
        self.picked[slot], self.losses[slot] = column, 0
        for at in range(self.column_offsets[column], self.column_offsets[column + 1]):
            entry = &self.rows[self.column_rows[at]]
            if entry.count == 0:
                self.losses[slot] += entry.weight
                self.open_count -= 1
                last = self.open_rows[self.open_count]
                self.open_rows[entry.place], self.rows[last].place = last, entry.place
            elif entry.count == 1:
                self.losses[entry.slots] -= entry.weight
            entry.count += 1
            entry.slots ^= slot
        self.value += self.losses[slot]

    cdef void leave(self, int32_t slot) noexcept nogil:
        cdef int32_t at, column = self.picked[slot]
        cdef Row* entry
        self.value -= self.losses[slot]
        for at in range(self.column_offsets[column], self.column_offsets[column + 1]):
            entry = &self.rows[self.column_rows[at]]
            entry.count -= 1
            entry.slots ^= slot
            if entry.count == 0:
                self.open_rows[self.open_count], entry.place = self.column_rows[at], self.open_count
                self.open_count += 1
            elif entry.count == 1:
                self.losses[entry.slots] += entry.weight

    cdef int32_t cheapest(self) noexcept nogil:
        """A slot of least loss. The search for it starts anywhere, so that ties take turns."""
        cdef int32_t slot, least = self.losses[0]
        for slot in range(self.size):
            least = min(least, self.losses[slot])
        slot = random_below(&self.random, self.size)
        while self.losses[slot] != least:
            slot = slot + 1 if slot + 1 < self.size else 0
        return slot
