"""Models of an assignment's cost or violation that score a move without calling the user."""

cimport cython
from libc.math cimport exp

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
    """A smooth stand-in for the largest load: the sum of exp(load / softness) over the groups."""

    cdef const double[:, :] weights
    cdef object model
    cdef double[::1] loads
    cdef double softness
    cdef double level  # a typical load, from which the exponents are measured

    def __init__(self, model, softness, level):
        self.model, self.weights, self.softness, self.level = model, model.weights, softness, level

    def load(self, group_of):
        """Makes this the current solution."""
        self.loads = self.model.of(group_of)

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
    """The number of conflicting pairs that share a group, times `weight`, as in `Conflicts`."""

    cdef const index[::1] starts, others
    cdef double weight

    def __init__(self, model):
        self.starts, self.others, self.weight = model.starts, model.others, model.weight

    cdef double rise(self, const index* group_of, index item, index group) noexcept nogil:
        cdef index at, found, change = 0, old = group_of[item]
        for at in range(self.starts[item], self.starts[item + 1]):
            found = group_of[self.others[at]]
            change += (found == group) - (found == old)
        return self.weight * change
