"""Removes and inserts whole jobs. Its contract is in the .pxd."""

cimport cython
from libc.math cimport INFINITY, log
from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.string cimport memcpy, memmove

from heurion.problems.shop._timing cimport earliest_start
from heurion.solving._random cimport random_below, random_bits, random_unit

import numpy as np

from heurion.problems.shop.arrays import indices

cdef enum:
    WORK_PER_SLICE = 1_500_000
    MOVES_PER_INSERTION = 4  # the tabu moves that take as long, with one option per operation
    MOST_REMOVED = 6  # random jobs in a round
    MOST_NEIGHBORS = 16  # consecutive jobs in a round, which can be a whole batch

cdef double HOTTEST = 0.1, COLDEST = 0.01  # in mean durations
cdef double BUSY_WEIGHT = 3  # of the time that a machine is busy, against the longest path
cdef double DELAY_WEIGHT = 0.01  # of the time by which a job holds up its machines; it breaks ties


cdef inline void copy(int32_t[::1] target, const int32_t[::1] source) noexcept nogil:
    memcpy(&target[0], &source[0], source.shape[0] * sizeof(int32_t))


def _edges(times, families):
    edges = np.zeros(len(times), np.dtype("i8, i4", align=True))
    edges["f0"], edges["f1"] = times, families
    return edges


@cython.final
cdef class JobInsertion:
    """Searches for one order of the jobs, and a machine for each operation."""

    def __init__(self, shop, seed):
        self.has_setups, self.random = shop.has_setups, seed
        self.first_operation, self.first_option = shop.first_operation, shop.first_option
        self.option_machine, self.option_duration = shop.machine, shop.duration
        self.family, self.setups = shop.family, shop.setup
        self.release, self.delivery = shop.opening.job_time, shop.closing.job_time
        self.opening = _edges(shop.opening.machine_time, shop.opening.machine_family)
        self.closing = _edges(shop.closing.machine_time, shop.closing.machine_family)
        self.before, self.after = np.array(self.opening), np.array(self.closing)
        self.behind = _edges(shop.shortest, shop.family)
        self.mean_duration = max(shop.shortest.mean(), 1)

        # The longest jobs go first, family by family.
        work = np.bincount(shop.job, shop.shortest)
        family = shop.family[shop.first_operation[: shop.jobs]]
        sequence = indices(np.lexsort((-work, family, -np.bincount(family, work)[family])))
        self.sequence, self.kept_sequence, self.best_sequence = np.tile(sequence, (3, 1))
        options = np.tile(shop.quickest, (4, 1))
        self.option, self.kept_option, self.best_option, self.chosen = options
        self.busy_weight = BUSY_WEIGHT
        self.moves_per_insertion = MOVES_PER_INSERTION * shop.options // shop.operations
        self.kept_cost, self.shortest = INFINITY, INT64_MAX

    @property
    def built(self):
        """The share of the jobs that have been inserted once. At 1 there is a solution."""
        return 1.0 if self.shortest < INT64_MAX else self.placed / <double>self.sequence.shape[0]

    @property
    def best_makespan(self):
        """That of the best solution, or before there is one, of the jobs inserted so far."""
        return self.shortest if self.built == 1 else self.length

    def advance(self, int64_t iterations, double progress):
        """Inserts jobs for some milliseconds at most, and returns the iterations that it counts.

        The temperature falls as `progress` goes from 0 to 1.
        """
        cdef int64_t made = 0
        self.temperature = self.mean_duration * HOTTEST * (COLDEST / HOTTEST) ** progress
        self.work = 0
        with nogil:
            while made < iterations and self.work < WORK_PER_SLICE:
                self.insert()
                if self.placed == self.sequence.shape[0]:
                    self.begin_round()
                made += self.moves_per_insertion
        return min(made, iterations)

    def best(self):
        """Returns the best order of the jobs, and the operations' options."""
        return np.array(self.best_sequence), np.array(self.best_option)

    cdef void begin_round(self) noexcept nogil:
        self.find_tails()
        if self.length < self.shortest:
            self.shortest = self.length
            copy(self.best_sequence, self.sequence)
            copy(self.best_option, self.option)
        cdef double cost = self.length + BUSY_WEIGHT * self.busy / self.before.shape[0]
        if cost <= self.kept_cost - self.temperature * log(1 - random_unit(&self.random)):
            self.kept_cost = cost
            copy(self.kept_sequence, self.sequence)
            copy(self.kept_option, self.option)
        else:
            copy(self.sequence, self.kept_sequence)
            copy(self.option, self.kept_option)
        self.busy_weight = 2 * BUSY_WEIGHT * random_unit(&self.random)
        if self.has_setups and random_bits(&self.random) & 1:
            self.remove_neighbors(1 + random_below(&self.random, MOST_NEIGHBORS))
        else:
            for _ in range(min(1 + random_below(&self.random, MOST_REMOVED), self.placed)):
                self.remove(random_below(&self.random, self.placed))

    cdef void remove(self, int32_t position) noexcept nogil:
        cdef int32_t* sequence = &self.sequence[0]
        cdef int32_t job = sequence[position]
        self.placed -= 1
        memmove(
            sequence + position, sequence + position + 1, (self.placed - position) * sizeof(int32_t)
        )
        sequence[self.placed] = job

    cdef void remove_neighbors(self, int32_t count) noexcept nogil:
        cdef int32_t position = random_below(&self.random, self.placed)
        cdef int32_t job = self.sequence[position], op = self.first_operation[job]
        op += random_below(&self.random, self.first_operation[job + 1] - op)
        cdef int32_t machine = self.option_machine[self.option[op]]
        while count and position >= 0:
            job = self.sequence[position]
            for op in range(self.first_operation[job], self.first_operation[job + 1]):
                if self.option_machine[self.option[op]] == machine:
                    self.remove(position)
                    count -= 1
                    break
            position -= 1

    cdef void insert(self) noexcept nogil:
        cdef int32_t* sequence = &self.sequence[0]
        cdef int32_t op, position, best = 0, ties = 0, job = sequence[self.placed]
        cdef int32_t first = self.first_operation[job], stop = self.first_operation[job + 1]
        cdef double cost, lowest = INFINITY
        self.find_tails()
        for position in range(self.placed + 1):
            if position:
                self.pass_job(sequence[position - 1])
            cost = self.cost_here(job, lowest)
            if cost <= lowest:
                ties = ties + 1 if cost == lowest else 1
                if random_below(&self.random, ties) == 0:
                    lowest, best = cost, position
                    for op in range(first, stop):
                        self.option[op] = self.chosen[op]
        self.work += (self.placed + 1LL) * (self.first_option[stop] - self.first_option[first])
        memmove(sequence + best + 1, sequence + best, (self.placed - best) * sizeof(int32_t))
        sequence[best] = job
        self.placed += 1

    cdef void find_tails(self) noexcept nogil:
        cdef int32_t position, job, op, machine
        cdef tick_t tail, setup, duration, busy = 0, length = 0
        for machine in range(self.after.shape[0]):
            self.before[machine], self.after[machine] = self.opening[machine], self.closing[machine]
        for position in range(self.placed - 1, -1, -1):
            job = self.sequence[position]
            tail = self.delivery[job]
            for op in range(self.first_operation[job + 1] - 1, self.first_operation[job] - 1, -1):
                machine = self.option_machine[self.option[op]]
                duration = self.option_duration[self.option[op]]
                setup = self.setup(machine, self.family[op], self.after[machine].family)
                tail = max(tail, setup + self.after[machine].time) + duration
                busy += setup + duration
                self.behind[op] = self.after[machine]
                self.after[machine].time, self.after[machine].family = tail, self.family[op]
            length = max(length, self.release[job] + tail)
            self.work += self.first_operation[job + 1] - self.first_operation[job]
        for machine in range(self.after.shape[0]):
            setup = self.setup(machine, self.before[machine].family, self.after[machine].family)
            if self.after[machine].time:
                length = max(length, self.before[machine].time + setup + self.after[machine].time)
        self.busy, self.length = busy, length
        self.work += self.after.shape[0]

    cdef void pass_job(self, int32_t job) noexcept nogil:
        cdef int32_t op, machine
        cdef tick_t setup, end = self.release[job]
        for op in range(self.first_operation[job], self.first_operation[job + 1]):
            machine = self.option_machine[self.option[op]]
            setup = self.setup(machine, self.before[machine].family, self.family[op])
            end = earliest_start(end, self.before[machine].time + setup)
            end += self.option_duration[self.option[op]]
            self.before[machine].time, self.before[machine].family = end, self.family[op]
            self.after[machine] = self.behind[op]

    cdef double cost_here(self, int32_t job, double limit) noexcept nogil:
        cdef int32_t op, option, machine, first = self.first_operation[job]
        cdef int32_t stop = self.first_operation[job + 1]
        cdef tick_t lead, trail, end, path, added, ready = self.release[job]
        cdef tick_t best_end = 0, best_path = 0, best_added = 0, longest = 0, busy = 0, delay = 0
        cdef double cost, lowest
        cdef Edge before, after
        for op in range(first, stop):
            lowest = INFINITY
            for option in range(self.first_option[op], self.first_option[op + 1]):
                machine = self.option_machine[option]
                before, after = self.before[machine], self.after[machine]
                lead = self.setup(machine, before.family, self.family[op])
                trail = self.setup(machine, self.family[op], after.family)
                end = earliest_start(ready, before.time + lead) + self.option_duration[option]
                path = end + trail + after.time
                added = lead + self.option_duration[option] + trail
                added -= self.setup(machine, before.family, after.family)
                cost = path + self.busy_weight * added
                if cost < lowest:
                    lowest, best_end, best_path, best_added = cost, end, path, added
                    self.chosen[op] = option
            ready, longest, busy = best_end, max(longest, best_path), busy + best_added
            if longest > limit:
                return INFINITY
            machine = self.option_machine[self.chosen[op]]
            delay += best_end - self.before[machine].time
        longest = max(longest, ready + self.delivery[job])
        return longest + (self.busy_weight * busy + DELAY_WEIGHT * delay) / (stop - first)
