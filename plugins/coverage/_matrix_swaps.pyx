"""Greedy construction and swap search on a covering matrix."""

cimport cython
from libc.stdint cimport int64_t

from heurion.plugins.coverage._swaps cimport Row
from heurion.solving._random cimport random_below


@cython.final
cdef class MatrixSwaps(Swaps):
    def __init__(self, cover, duals, seed):
        super().__init__(cover.weights, cover.secured, cover.limits, cover.unit, duals.rate, seed)
        self.column_offsets, self.column_rows = cover.columns.offsets, cover.columns.targets
        self.row_offsets, self.row_columns = cover.rows.offsets, cover.rows.targets
        self.column_weights, self.sizes = cover.column_weights, duals.sizes(cover.limits)
        self.queue = Heaps([len(cover.nodes)], breaks_ties=False)

    def solve(self, const double[::1] preferences, int64_t effort, double heat):
        """Builds and anneals. Returns the value and the columns of the best solution found."""
        with nogil:
            self.build(preferences)
            self.anneal(effort, heat)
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
        cdef int32_t column, at
        cdef int64_t gain
        cdef double priority
        cdef Row* entry
        self.clear()
        self.queue.size[0] = 0
        for column in range(self.sizes.shape[0]):
            priority = -preferences[column] / self.sizes[column] * self.column_weights[column]
            self.queue.push(0, priority, column)
        while self.size < self.k and self.queue.size[0]:
            column, gain = self.queue.at(0, 0).item, 0
            if self.spent + self.costs[column] <= self.budget:
                for at in range(self.column_offsets[column], self.column_offsets[column + 1]):
                    entry = &self.rows[self.column_rows[at]]
                    gain += entry.weight * (entry.count == 0)
            priority = -preferences[column] / self.sizes[column] * gain
            if gain == 0:
                self.queue.remove(0, 0)
            elif priority > self.queue.at(0, 0).key:
                self.queue.replace(0, 0, priority, column)
            else:  # gains only fall, so a leader that is up to date is the best
                self.enter(self.queue.remove(0, 0), self.members(column))
        self.save()
