"""Greedy construction and swap search on a covering matrix."""

cimport cython
from libc.math cimport log, sqrt

from heurion._random cimport random_below, random_unit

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
        cdef int32_t row, at, column, slot, other, gain, loss, overlaps, cheapest, i
        cdef int64_t left = effort
        cdef Row* entry
        cdef double temperature
        if self.size == 0:
            return
        cheapest = self.cheapest()
        # Gains are counts, which scatter as their root.
        heat *= sqrt(1.0 + self.losses[cheapest])
        while left > 0 and self.open_count:
            row = self.open_rows[random_below(&self.random, self.open_count)]
            at = random_below(&self.random, self.row_offsets[row + 1] - self.row_offsets[row])
            column = self.row_columns[self.row_offsets[row] + at]
            gain = overlaps = 0
            for at in range(self.column_offsets[column], self.column_offsets[column + 1]):
                entry = &self.rows[self.column_rows[at]]
                gain += entry.weight * (entry.count == 0)
                slot = entry.slots if entry.count == 1 else self.size
                self.overlapped[overlaps] = slot
                overlaps += (self.regained[slot] == 0) & (entry.count == 1)
                self.regained[slot] += entry.weight
            self.regained[self.size] = 0
            left -= 10 + self.column_offsets[column + 1] - self.column_offsets[column]

            slot, loss = cheapest, self.losses[cheapest]
            for i in range(overlaps):
                other = self.overlapped[i]
                if self.losses[other] - self.regained[other] <= loss:
                    slot, loss = other, self.losses[other] - self.regained[other]
                self.regained[other] = 0
            if gain < loss:
                temperature = heat * (0.4 + 0.6 * left / effort)
                if loss - gain > 12 * temperature:
                    continue
                if gain - loss < temperature * log(1 - random_unit(&self.random)):
                    continue

            self.leave(slot)
            self.enter(column, slot)
            cheapest = self.cheapest()
            left -= self.size + 3 * (self.column_offsets[column + 1] - self.column_offsets[column])
            if self.value > self.best_value:
                self.best[:] = self.picked
                self.best_value = self.value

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
