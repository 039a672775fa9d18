"""The subproblem of the Lagrangian bound. Its contract is in the .pxd."""

cimport cython

import numpy as np

cdef double LOWER_RATES[4]
LOWER_RATES[:] = [0.97, 0.8, 0.4, 0]  # shares of the last rate, among which one is over the budget


@cython.final
cdef class Knapsack:
    def __init__(self, limits):
        self.costs, self.budget, self.k = limits.costs, limits.budget, limits.k
        self.room = np.zeros((3, self.k + 1), np.int32)
        self.over.items, self.within.items = &self.room[0, 0], &self.room[1, 0]
        self.trial.items = &self.room[2, 0]
        self.candidates = np.zeros(len(limits.costs) + 1, np.int32)
        self.top = Heaps([self.k], breaks_ties=False)

    def best(self, const double[::1] prices):
        """Returns the highest total for these prices."""
        return self.solve(prices) if self.k else 0.0

    cdef double solve(self, const double[::1] prices) noexcept nogil:
        cdef double lowest = 0, line, net = 0
        cdef int32_t attempt
        self.over.count = self.within.count = 0
        self.within.price = self.within.cost = self.mix = 0
        for attempt in range(4):
            lowest = self.rate * LOWER_RATES[attempt]
            self.gather(prices, lowest)
            self.choose(prices, lowest)
            if self.keep_trial():
                break
            if lowest == 0:
                self.rate = 0
                return self.within.price
        for attempt in range(60):
            self.rate = (self.over.price - self.within.price) / (self.over.cost - self.within.cost)
            self.rate = max(self.rate, lowest)
            self.choose(prices, self.rate)
            line = self.within.price - self.rate * self.within.cost
            net = self.trial.price - self.rate * self.trial.cost
            if net <= line + 1e-13 * self.over.price:
                break
            self.keep_trial()
        self.mix = (self.budget - self.within.cost) / (self.over.cost - self.within.cost)
        return self.rate * self.budget + net

    cdef void gather(self, const double[::1] prices, double rate) noexcept nogil:
        cdef int32_t item, count = 0
        for item in range(prices.shape[0]):
            self.candidates[count] = item
            count += (prices[item] > rate * self.costs[item]) & (self.costs[item] <= self.budget)
        self.count = count

    cdef void choose(self, const double[::1] prices, double rate) noexcept nogil:
        cdef int32_t i, item, count = 0
        cdef double net, lowest = 0
        cdef bint is_heap = False
        for i in range(self.count):
            item = self.candidates[i]
            net = prices[item] - rate * self.costs[item]
            if net <= lowest:
                continue
            if count < self.k:
                self.trial.items[count], count = item, count + 1
                continue
            if not is_heap:  # only now does k matter
                self.top.size[0], is_heap = 0, True
                for count in range(self.k):
                    item = self.trial.items[count]
                    self.top.push(0, prices[item] - rate * self.costs[item], item)
                count = self.k
            if net > self.top.at(0, 0).key:
                self.top.replace(0, 0, net, self.candidates[i])
            lowest = self.top.at(0, 0).key
        self.work += self.count
        self.trial.count, self.trial.price, self.trial.cost = count, 0, 0
        for i in range(count):
            if is_heap:
                self.trial.items[i] = self.top.at(0, i).item
            self.trial.price += prices[self.trial.items[i]]
            self.trial.cost += self.costs[self.trial.items[i]]

    cdef bint keep_trial(self) noexcept nogil:
        if self.trial.cost > self.budget:
            self.over, self.trial = self.trial, self.over
            return True
        self.within, self.trial = self.trial, self.within
        return False
