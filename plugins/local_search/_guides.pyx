"""Models of an assignment's cost or violation that score a move without calling the user."""

cimport cython
from libc.math cimport exp

from heurion.plugins.local_search._measure cimport index

import numpy as np

cdef double MAX_EXPONENT = 30


cdef class Guide:
    """The base of the models. Each thread needs one of its own."""

    def load(self, group_of):
        """Makes this the current solution."""

    cdef double rise(self, const index* group_of, index item, index group) noexcept nogil:
        return 0

    cdef void move(self, index item, index old, index new) noexcept nogil:
        pass


@cython.final
cdef class LoadGuide(Guide):
    """A smooth stand-in for the largest load: the sum of exp(load / softness) over the groups.

    A group's load is its offset plus `weights[item, group]` for each of its items.
    """

    cdef const double[:, :] weights
    cdef object offsets
    cdef double[::1] loads
    cdef double softness
    cdef double level  # a typical load, from which the exponents are measured

    def __init__(self, weights, offsets, softness, level):
        self.weights, self.offsets, self.softness, self.level = weights, offsets, softness, level

    def load(self, group_of):
        """Makes this the current solution."""
        own = np.asarray(self.weights)[np.arange(len(group_of)), group_of]
        self.loads = self.offsets + np.bincount(group_of, own, len(self.offsets))

    cdef double rise(self, const index* group_of, index item, index group) noexcept nogil:
        cdef index old = group_of[item]
        return (
            self.term(self.loads[old] - self.weights[item, old]) - self.term(self.loads[old])
            + self.term(self.loads[group] + self.weights[item, group])
            - self.term(self.loads[group])
        )

    cdef void move(self, index item, index old, index new) noexcept nogil:
        self.loads[old] -= self.weights[item, old]
        self.loads[new] += self.weights[item, new]

    cdef inline double term(self, double load) noexcept nogil:
        """Returns a group's part of the sum. Far above the level, it goes on as a straight line."""
        cdef double excess = (load - self.level) / self.softness
        return self.softness * exp(min(excess, MAX_EXPONENT)) * (1 + max(excess - MAX_EXPONENT, 0))


@cython.final
cdef class ConflictGuide(Guide):
    """The number of conflicting pairs that share a group, times `weight`.

    The items that conflict with an item are `others[starts[item] : starts[item + 1]]`.
    """

    cdef const index[::1] starts, others
    cdef double weight

    def __init__(self, starts, others, weight):
        self.starts, self.others, self.weight = starts, others, weight

    cdef double rise(self, const index* group_of, index item, index group) noexcept nogil:
        cdef index at, found, change = 0, old = group_of[item]
        for at in range(self.starts[item], self.starts[item + 1]):
            found = group_of[self.others[at]]
            change += (found == group) - (found == old)
        return self.weight * change
