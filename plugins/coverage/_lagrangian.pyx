"""An upper bound for a `Cover`, lowered by the volume algorithm (Barahona and Anbil 2000).

A multiplier between 0 and its weight is paid for each row, every time that a picked column has
it. A column's price is the sum over its rows. No solution is worth more than the rows' unpaid
weight plus the highest total price within the limits. The best multipliers give the bound of the
linear relaxation.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t

from heurion.plugins.coverage._knapsack cimport Choice, Knapsack

import numpy as np

cdef double BLEND = 0.05  # the share of a step's picks in the averages
cdef double COLD_STRIDE = 0.02, WARM_STRIDE = 0.15
cdef int32_t PATIENCE = 5  # failed steps, after which the stride shrinks


@cython.final
cdef class Lagrangian:
    cdef const int32_t[::1] column_offsets, column_rows, row_offsets, row_columns
    cdef const double[::1] weights
    cdef double secured
    cdef readonly double bound, rate  # the second is what money is worth at that bound
    cdef readonly int64_t work
    cdef readonly double[::1] multipliers, prices  # those that gave `bound`
    cdef readonly double[::1] usage  # each column's share of recent picks: a fractional solution
    cdef double[::1] direction       # 1 less the usage of each row's columns
    cdef double[::1] trial, trial_prices
    cdef Knapsack picks              # the best fractional choice at the trial prices
    cdef double[::1] hits            # scratch: how much of it has each row
    cdef double stride, share
    cdef int32_t failures

    def __init__(self, cover, multipliers, usage):
        """The cover's limits must allow one column, and not all.

        `usage` is that of a similar cover, to start from, or None.
        """
        self.column_offsets, self.column_rows = cover.columns.offsets, cover.columns.targets
        self.row_offsets, self.row_columns = cover.rows.offsets, cover.rows.targets
        self.weights, self.secured = cover.weights, cover.secured
        # A row that lies in one column only is best paid in full.
        alone = cover.rows.degrees == 1
        self.multipliers = np.where(alone, cover.weights, np.minimum(multipliers, cover.weights))
        self.prices = cover.columns.sums(self.multipliers)
        self.trial, self.trial_prices = self.multipliers.copy(), self.prices.copy()
        self.usage, self.direction = np.zeros(len(cover.nodes)), np.zeros(len(cover.weights))
        self.picks, self.hits = Knapsack(cover.limits), np.zeros(len(cover.weights))
        self.bound = self.secured + np.sum(cover.weights - self.multipliers)
        self.bound += self.picks.solve(self.prices)
        self.rate = self.picks.rate
        if usage is None:
            self.stride, self.share = COLD_STRIDE, 1
        else:
            self.stride, self.share, self.usage = WARM_STRIDE, BLEND, np.array(usage)
            self.direction = 1 - cover.rows.sums(usage)
        self.blend()

    def descend(self, double known, int32_t steps):
        """Stops early once the bound shows that no solution is worth more than `known`."""
        with nogil:
            while steps > 0 and self.bound > known + 0.999:
                self.step(known)
                steps -= 1

    cdef void step(self, double known) noexcept nogil:
        cdef double bound = self.secured + self.move(known)
        bound += self.picks.solve(self.trial_prices)
        cdef double agreement = self.blend()
        if bound < self.bound:
            self.bound, self.rate, self.failures = bound, self.picks.rate, 0
            self.multipliers, self.trial = self.trial, self.multipliers
            self.prices, self.trial_prices = self.trial_prices, self.prices
            if agreement >= 0:
                self.stride = min(1.1 * self.stride, 2)
        else:
            self.failures += 1
            if self.failures == PATIENCE:
                self.stride, self.failures = 0.66 * self.stride, 0
        self.work += 3 * (self.weights.shape[0] + self.prices.shape[0]) + self.picks.work
        self.picks.work = 0

    cdef inline bint is_loose(self, int32_t row) noexcept nogil:
        """Whether the row's multiplier has room to follow its direction."""
        return ((self.direction[row] > 0) & (self.multipliers[row] < self.weights[row])) | (
            (self.direction[row] < 0) & (self.multipliers[row] > 0)
        )

    cdef double move(self, double known) noexcept nogil:
        """Sets the trial multipliers and prices. Returns the unpaid weight.

        Each multiplier moves in proportion to its row's weight, as those of merged rows would.
        """
        cdef int32_t row, at
        cdef double norm = 1e-9, unpaid = 0, length, change
        for row in range(self.weights.shape[0]):
            norm += self.is_loose(row) * self.direction[row] ** 2 * self.weights[row]
        length = self.stride * (self.bound - known) / norm
        self.trial_prices[:] = self.prices
        for row in range(self.weights.shape[0]):
            change = self.multipliers[row] + length * self.direction[row] * self.weights[row]
            self.trial[row] = min(max(change, 0.0), self.weights[row])
            unpaid += self.weights[row] - self.trial[row]
            change = self.trial[row] - self.multipliers[row]
            if change != 0:
                self.work += self.row_offsets[row + 1] - self.row_offsets[row]
                for at in range(self.row_offsets[row], self.row_offsets[row + 1]):
                    self.trial_prices[self.row_columns[at]] += change
        return unpaid

    cdef void count(self, Choice choice, double part, double share) noexcept nogil:
        """Adds this part of a choice to `hits`, and a share of that to `usage`."""
        cdef int32_t i, at, column
        for i in range(choice.count):
            column = choice.items[i]
            self.usage[column] += part * share
            self.work += self.column_offsets[column + 1] - self.column_offsets[column]
            for at in range(self.column_offsets[column], self.column_offsets[column + 1]):
                self.hits[self.column_rows[at]] += part

    cdef double blend(self) noexcept nogil:
        """Takes the picked columns into the averages. Positive if they agree with the direction."""
        cdef int32_t column, row
        cdef double agreement = 0, lack, share = self.share
        self.share = max(BLEND, share / (1 + share))  # a plain mean at first
        for column in range(self.usage.shape[0]):
            self.usage[column] = (1 - share) * self.usage[column] + 1e-30  # never a slow subnormal
        self.count(self.picks.over, self.picks.mix, share)
        self.count(self.picks.within, 1 - self.picks.mix, share)
        for row in range(self.weights.shape[0]):
            lack, self.hits[row] = 1 - self.hits[row], 0
            agreement += self.is_loose(row) * lack * self.direction[row] * self.weights[row]
            self.direction[row] += share * (lack - self.direction[row]) + 1e-30
        return agreement
