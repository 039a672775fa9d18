"""The steps of Algorithm 1 (Chacón Sartori, Blum, Bistaffa and Rodríguez Corominas 2024)."""

cimport cython
from cpython.time cimport perf_counter
from libc.math cimport INFINITY, isnan
from libc.stdint cimport int32_t, uint8_t, uint64_t

from heurion.solving._random cimport random_below, random_bits, random_unit
from heurion.contracts._binding cimport Binding

import numpy as np

cpdef enum:
    MAX_PARENTS = 16

cdef double SLICE_SECONDS = 0.02


@cython.final
cdef class Islands:
    """The populations, with `length` keys per individual. `Parameters` has checked the sizes."""

    def __init__(self, parameters, length, maximize, seed):
        self.size, self.elite = parameters.population, parameters.elite_count
        self.mutants, self.distinct = parameters.mutant_count, parameters.distinct
        self.parents, self.elite_parents = parameters.parents, parameters.elite_parents
        count, rows = parameters.islands, 2 * self.size - self.elite
        self.keys = np.empty((count * rows, length))
        self.costs = np.full(count * rows, np.inf)
        self.order = np.arange(count * rows, dtype=np.int32).reshape(count, rows)
        limits = np.cumsum(parameters.shares)[:self.parents - 1]
        self.donor = np.searchsorted(limits, (np.arange(256) + 0.5) / 256)
        self.sign = -1 if maximize else 1
        self.seed = seed

    @property
    def rows(self):
        """The keys of all individuals, as an array that can be written to."""
        return np.asarray(self.keys)

    def start_populations(self, starts):
        """Begins new populations, random but for the given keys (GenerateInitialPopulation)."""
        self.is_initial, self.pending = True, self.order.shape[0] * self.size
        self.given = min(len(starts), self.pending)
        self.seed = random_bits(&self.seed)
        for newcomer in range(self.given):
            self.rows[self.row_of(newcomer)] = starts[newcomer]

    def start_generation(self):
        """Begins the next generation, whose newcomers are the mutants and the children."""
        self.is_initial, self.given = False, 0
        self.pending = self.order.shape[0] * (self.size - self.elite)
        self.seed = random_bits(&self.seed)

    def decode(
        self,
        Binding decoder not None,
        const double[::1] prior,
        int32_t newcomer,
        int32_t stride,
        double best_cost,
    ):
        """Breeds and decodes every `stride`-th newcomer, while its keys are still in the cache.

        Stops after a slice of time, or at a cost below `best_cost`, whose solution the decoder then
        still holds. Returns the next newcomer and the last cost.
        """
        cdef const double* weights = &prior[0] if prior is not None and len(prior) else NULL
        cdef double cost = INFINITY, deadline = perf_counter() + SLICE_SECONDS
        cdef int32_t row
        with nogil:
            while newcomer < self.pending:
                row = self.row_of(newcomer)
                self.breed(newcomer)
                cost = self.sign * decoder.decode(decoder.state, keys_of(self, row), weights)
                self.costs[row] = INFINITY if isnan(cost) else cost
                newcomer += stride
                if cost < best_cost or perf_counter() > deadline:
                    break
        return newcomer, cost

    def breed_all(self):
        """Breeds all newcomers for a decoder in Python, and returns their rows."""
        cdef int32_t newcomer
        cdef Py_ssize_t[::1] rows = np.empty(self.pending, np.intp)
        with nogil:
            for newcomer in range(self.pending):
                self.breed(newcomer)
                rows[newcomer] = self.row_of(newcomer)
        return np.asarray(rows)

    def set_objectives(self, const double[::1] objectives not None):
        """Stores the objectives of the rows that `breed_all` returned."""
        cdef int32_t newcomer
        cdef double cost
        if len(objectives) != self.pending:
            raise ValueError(f"{len(objectives)} objectives for {self.pending} rows of keys")
        for newcomer in range(self.pending):
            cost = self.sign * objectives[newcomer]
            self.costs[self.row_of(newcomer)] = INFINITY if isnan(cost) else cost

    def select(self):
        """Ends a generation (P <- Pe + Pm + Pc, then EliteSolutions). Returns the lowest cost."""
        cdef int32_t island, place, spare
        cdef double lowest = INFINITY
        for island in range(self.order.shape[0]):
            if not self.is_initial:
                for place in range(self.elite, self.size):
                    spare = place + self.size - self.elite
                    self.order[island, place], self.order[island, spare] = (
                        self.order[island, spare], self.order[island, place]
                    )
            self.update_elite(island, 1 if self.is_initial else self.elite)
            lowest = min(lowest, self.costs[self.order[island, 0]])
        self.pending = 0
        return lowest

    def exchange(self, int32_t migrants):
        """Copies each island's best over members outside the elite of the next, around a ring."""
        cdef int32_t island, place, source, target, count = self.order.shape[0]
        migrants = min(migrants, self.elite, self.size - self.elite)
        for island in range(count):
            for place in range(migrants):
                source = self.order[island, place]
                target = self.order[(island + 1) % count, self.size - 1 - place]
                self.keys[target, :] = self.keys[source, :]
                self.costs[target] = self.costs[source]
        for island in range(count):
            self.update_elite(island, self.size - migrants)

    def members(self, int32_t island):
        """Returns copies of an island's keys and objectives, with the elite first and in order."""
        rows = np.asarray(self.order)[island, :self.size]
        return self.rows[rows], self.sign * np.asarray(self.costs)[rows]

    cdef int32_t row_of(self, int32_t newcomer) noexcept nogil:
        cdef int32_t count = self.order.shape[0]
        cdef int32_t first_place = 0 if self.is_initial else self.size
        return self.order[newcomer % count, first_place + newcomer // count]

    cdef void breed(self, int32_t newcomer) noexcept nogil:
        """Mutants and Crossover in Algorithm 1."""
        cdef int32_t count = self.order.shape[0], row = self.row_of(newcomer)
        cdef Py_ssize_t key
        # With a stream for each newcomer, it does not matter which thread breeds it.
        cdef uint64_t stream = self.seed + newcomer + 1
        cdef uint64_t rng = random_bits(&stream)
        if newcomer < self.given:
            return
        if self.is_initial or newcomer // count < self.mutants:
            for key in range(self.keys.shape[1]):
                self.keys[row, key] = random_unit(&rng)
        else:
            self.cross(newcomer % count, row, &rng)

    cdef void cross(self, int32_t island, int32_t child, uint64_t* rng) noexcept nogil:
        """Takes each key from one of the parents, the fitter ones more often."""
        cdef int32_t places[MAX_PARENTS]
        cdef const double* parents[MAX_PARENTS]
        cdef int32_t parent, other, place, byte
        for parent in range(self.parents):
            place = -1
            while place < 0 or contains(places, parent, place):
                if parent < self.elite_parents:
                    place = random_below(rng, self.elite)
                else:
                    place = self.elite + random_below(rng, self.size - self.elite)
            other = parent
            while other and cost_at(self, island, place) < cost_at(self, island, places[other - 1]):
                places[other] = places[other - 1]
                other -= 1
            places[other] = place
        for parent in range(self.parents):
            parents[parent] = keys_of(self, self.order[island, places[parent]])

        # One draw serves eight keys, and the table leaves no branch to mispredict.
        cdef double* keys = keys_of(self, child)
        cdef Py_ssize_t key = 0, length = self.keys.shape[1]
        cdef uint64_t bits, state = rng[0]
        while key + 8 <= length:
            bits = random_bits(&state)
            for byte in range(8):
                keys[key + byte] = parents[self.donor[<uint8_t>(bits >> 8 * byte)]][key + byte]
            key += 8
        for key in range(key, length):
            keys[key] = parents[self.donor[<uint8_t>random_bits(&state)]][key]

    cdef void update_elite(self, int32_t island, int32_t first) noexcept nogil:
        # The later member wins a tie, so that the elite drifts across a plateau.
        cdef int32_t place, at, row
        for place in range(first, self.size):
            row = self.order[island, place]
            at = place
            if place >= self.elite:
                at = self.elite - 1
                if self.costs[row] > cost_at(self, island, at):
                    continue
                if self.distinct:
                    at = self.place_to_replace(island, self.costs[row])
                self.order[island, place] = self.order[island, at]
            while at and self.costs[row] <= cost_at(self, island, at - 1):
                self.order[island, at] = self.order[island, at - 1]
                at -= 1
            self.order[island, at] = row

    cdef int32_t place_to_replace(self, int32_t island, double cost) noexcept nogil:
        cdef int32_t place = self.elite - 1
        while place and cost_at(self, island, place) > cost:
            place -= 1
        return place if cost_at(self, island, place) == cost else self.elite - 1


cdef inline double* keys_of(Islands self, int32_t row) noexcept nogil:
    return &self.keys[row, 0] if self.keys.shape[1] else NULL


cdef inline double cost_at(Islands self, int32_t island, int32_t place) noexcept nogil:
    return self.costs[self.order[island, place]]


cdef inline bint contains(const int32_t* values, int32_t count, int32_t value) noexcept nogil:
    cdef int32_t index
    for index in range(count):
        if values[index] == value:
            return True
    return False
