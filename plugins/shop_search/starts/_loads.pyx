"""Anneals the machines' loads. Its contract is in the .pxd."""

cimport cython
from libc.math cimport INFINITY, exp
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memmove

from heurion.problems.shop._timing cimport NEVER
from heurion.solving._random cimport random_below, random_bits, random_unit

import numpy as np

from heurion.problems.shop.arrays import indices, offsets

cdef enum:
    NEAR_FAMILIES = 8
    LONGEST_CHAIN = 64  # of several batches, between machines
    WORK_PER_TRIAL = 16  # in operations shifted
    WORK_PER_SLICE = 4_000_000
    TRIALS_PER_ITERATION = 32

# The temperature falls through this range, in typical steps of a load.
cdef double HOTTEST = 0.2, COLDEST = 0.008
cdef double BALANCING_STEP = 0.05  # the step among identical machines, in durations
# The ramp narrows through this range, in durations. A wide one lets machines trade work freely at
# a price, and a narrow one evens out their loads.
cdef double WIDEST = 40, NARROWEST = 0.1
cdef double PRICE_RATE = 1  # how fast discounts follow the loads, times the operations
cdef double IDLE_PRICE = 0.1  # the cost of load below the level, which keeps all machines tidy


cdef inline double between(double first, double last, double progress) noexcept nogil:
    return first * (last / first) ** progress


@cython.final
cdef class LoadAnnealer:
    """Chooses machines and sequences so that the greatest load, with its setups, is small."""

    def __init__(self, shop, schedule, seed):
        self.shop, self.has_setups, self.random = shop, shop.has_setups, seed
        self.operations, self.first_option = shop.operations, shop.first_option
        self.option_machine, self.option_duration = shop.machine, shop.duration
        self.by_speed = indices(np.lexsort((shop.duration, shop.owner)))
        self.setups = shop.setup
        self.family = np.concatenate(
            [shop.family, shop.opening.machine_family, shop.closing.machine_family]
        )
        duration = shop.shortest.mean()
        steps = [self.typical_change() + BALANCING_STEP * duration] if shop.flexible else []
        if shop.has_setups:
            steps.append(self.find_near_families())
        self.hottest, self.coldest = HOTTEST * max(1, *steps), COLDEST * max(4, min(steps))
        self.widest = WIDEST * max(1, duration, *steps)
        self.narrowest = max(NARROWEST * duration, 1)

        room = offsets(np.bincount(shop.machine, minlength=shop.machines) + 2)
        self.source, self.sink = room[: shop.machines], room[: shop.machines] + 1
        sequence = np.zeros(room[shop.machines], np.int32)
        sequence[np.append(self.source, self.sink)] = shop.operations + np.arange(2 * shop.machines)
        self.sequence, self.option = sequence, schedule.option.copy()
        self.place, self.best_place = np.zeros((2, len(self.family)), np.int32)
        self.best_option, self.carried = np.zeros((2, shop.operations), np.int32)
        self.outside = shop.opening.machine_time + shop.closing.machine_time
        self.level, self.discount = np.zeros((2, shop.machines))
        self.load = np.zeros(shop.machines, np.int64)
        cdef int32_t op, machine
        cdef Run run
        for op in schedule.order.tolist():
            machine = self.option_machine[self.option[op]]
            self.splice(Run(machine, self.sink[machine], self.sink[machine]), &op, 1)
        for machine in range(shop.machines):
            run = Run(machine, self.source[machine] + 1, self.sink[machine])
            self.load[machine] = self.time_in(run, run)
        self.save_best()

    def typical_change(self):
        """Returns by how much an operation's second quickest option is slower, on average."""
        shop = self.shop
        first = shop.first_option[: shop.operations][np.diff(shop.first_option) > 1]
        duration = shop.duration[self.by_speed]
        return np.mean(duration[first + 1] - duration[first])

    def find_near_families(self):
        """Fills `near` and `members`, and returns the mean setup between near families."""
        sizes = np.bincount(self.shop.family, minlength=self.setups.shape[1])
        self.first_member = offsets(sizes)
        self.members = indices(np.argsort(self.shop.family, kind="stable"))
        used = np.flatnonzero(sizes)
        setup = self.shop.setup.max(axis=0)[used].T
        count = min(NEAR_FAMILIES, len(used))
        nearest = np.argpartition(setup, count - 1, axis=1)[:, :count]
        self.near = indices(used[nearest])
        return np.take_along_axis(setup, nearest, axis=1)[used].mean()

    def advance(self, int64_t iterations, double progress):
        """Anneals for some milliseconds at most, and returns the iterations made.

        The temperature falls as `progress` goes from 0 to 1.
        """
        cdef int64_t made = 0
        self.temperature = between(self.hottest, self.coldest, progress)
        self.width = between(self.widest, self.narrowest, progress)
        self.work = 0
        with nogil:
            while made < iterations and self.work < WORK_PER_SLICE:
                self.set_levels()
                self.work += 4 * self.load.shape[0] + WORK_PER_TRIAL * TRIALS_PER_ITERATION
                for _ in range(TRIALS_PER_ITERATION):
                    self.try_move()
                made += 1
        return made

    def best(self):
        """Returns the best solution: the operations machine by machine, and their options."""
        return indices(np.argsort(self.best_place[: self.operations])), np.array(self.best_option)

    cdef void set_levels(self) noexcept nogil:
        cdef int32_t machine
        cdef double least = INFINITY, makespan = self.makespan()
        cdef double rate = min(PRICE_RATE / self.operations, 0.01)
        for machine in range(self.load.shape[0]):
            self.discount[machine] += rate * min((makespan - self.load[machine]) / self.width, 1.0)
            least = min(least, self.discount[machine])
        for machine in range(self.load.shape[0]):
            self.discount[machine] = min(self.discount[machine] - least, 1.0)
            self.level[machine] = makespan - self.width * (1 - self.discount[machine])

    cdef void try_move(self) noexcept nogil:
        cdef int32_t last, op = random_below(&self.random, self.operations), index = self.place[op]
        cdef Run run = Run(self.option_machine[self.option[op]], index, index + 1)
        cdef Run slot = self.destination(op)
        cdef uint64_t coins = random_bits(&self.random)
        cdef int kind = coins & 3
        cdef bint swaps = coins & 4 and slot.stop < self.sink[slot.machine]
        # Longer runs begin only where a batch does. That is rare where batches are long, so the
        # mean cost of a move stays constant.
        cdef bint whole = self.has_setups and self.begins_batch(index)
        if whole:
            slot.first = slot.stop = self.batch_end(slot.machine, slot.first)
            swaps &= slot.stop < self.sink[slot.machine]
            run.stop = self.batch_end(run.machine, run.stop)
            if kind == 0:  # part of the batch
                run.stop = index + 1 + random_below(&self.random, run.stop - index)
            elif kind == 1:  # a chain of batches, whose last one suits the destination too
                last = self.place[self.similar(self.sequence[slot.stop])]
                if not index <= last < self.sink[run.machine]:
                    return
                if slot.machine != run.machine and last > index + LONGEST_CHAIN:
                    return
                run.stop, swaps = self.batch_end(run.machine, last + 1), False
        if slot.machine != run.machine:
            if swaps:
                slot.stop = self.batch_end(slot.machine, slot.stop + 1) if whole else slot.stop + 1
            self.try_exchange(run, slot)
        elif whole and swaps:
            self.try_reversal(
                Run(run.machine, min(run.stop, slot.first), max(run.stop, slot.first))
            )
        elif self.has_setups and not run.first <= slot.first <= run.stop:
            self.try_shift(run, slot.first)

    cdef Run destination(self, int32_t op) noexcept nogil:
        cdef int32_t machine, index, other, first = self.first_option[op]
        cdef double draw
        if self.has_setups and random_bits(&self.random) & 3:
            other = self.similar(op)
            machine, index = self.option_machine[self.option[other]], self.place[other] + 1
        else:
            draw = random_unit(&self.random)  # squared, so that quick options come up more often
            index = first + <int32_t>(draw * draw * (self.first_option[op + 1] - first))
            machine = self.option_machine[self.by_speed[index]]
            index = self.sink[machine]
            index -= random_below(&self.random, index - self.source[machine])
        return Run(machine, index, index)

    cdef int32_t similar(self, int32_t op) noexcept nogil:
        cdef int32_t family = self.family[op]
        cdef int32_t size = self.first_member[family + 1] - self.first_member[family]
        if size < 2 or random_bits(&self.random) & 1:
            family = self.near[family, random_below(&self.random, <int32_t>self.near.shape[1])]
            size = self.first_member[family + 1] - self.first_member[family]
        return self.members[self.first_member[family] + random_below(&self.random, size)]

    cdef int32_t batch_end(self, int32_t machine, int32_t index) noexcept nogil:
        while index < self.sink[machine] and not self.begins_batch(index):
            index += 1
            self.work += 1
        return index

    cdef void try_exchange(self, Run one, Run other) noexcept nogil:
        cdef tick_t there = self.time_in(one, other)
        cdef tick_t here = self.time_in(other, one) if there < NEVER else NEVER
        if here == NEVER:
            return
        here, there = here - self.time_in(one, one), there - self.time_in(other, other)
        if not self.accepts(self.rise(one.machine, here) + self.rise(other.machine, there)):
            return
        cdef int32_t count = one.stop - one.first, last = self.sink[one.machine] - 1
        if not self.has_setups and other.first == other.stop:  # any order will do, so shift nothing
            self.carried[0] = self.sequence[one.first]
            self.splice(one, &self.sequence[last], 1)
            self.sequence[last], one.first, one.stop = self.carried[0], last, last + 1
            other.first = other.stop = self.sink[other.machine]
        memcpy(&self.carried[0], &self.sequence[one.first], count * sizeof(int32_t))
        self.splice(one, &self.sequence[other.first], other.stop - other.first)
        self.splice(other, &self.carried[0], count)
        self.add_load(one.machine, here)
        self.add_load(other.machine, there)
        if not self.overloaded:
            self.save_best()

    cdef void try_shift(self, Run run, int32_t index) noexcept nogil:
        cdef int32_t machine = run.machine, count = run.stop - run.first
        cdef tick_t change = (
            self.setup(machine, run.first - 1, run.stop)
            + self.setup(machine, index - 1, run.first)
            + self.setup(machine, run.stop - 1, index)
            - self.setup(machine, run.first - 1, run.first)
            - self.setup(machine, run.stop - 1, run.stop)
            - self.setup(machine, index - 1, index)
        )
        if change == 0 and not self.begins_batch(run.first):  # it would only reorder a family
            return
        if not self.accepts(self.rise(machine, change)):
            return
        memcpy(&self.carried[0], &self.sequence[run.first], count * sizeof(int32_t))
        self.splice(run, NULL, 0)
        if index > run.first:
            index -= count
        self.splice(Run(machine, index, index), &self.carried[0], count)
        self.add_load(machine, change)
        if not self.overloaded:
            self.save_best()

    cdef void try_reversal(self, Run run) noexcept nogil:
        cdef int32_t index, machine = run.machine, count = run.stop - run.first
        if count < 2:
            return
        cdef tick_t inside = 0, change = (
            self.setup(machine, run.first - 1, run.stop - 1)
            + self.setup(machine, run.first, run.stop)
            - self.setup(machine, run.first - 1, run.first)
            - self.setup(machine, run.stop - 1, run.stop)
        )
        # The setups at the ends are tested first, since those inside take longer to add up.
        if not self.accepts(self.rise(machine, change)):
            return
        for index in range(run.first + 1, run.stop):
            inside += self.setup(machine, index, index - 1) - self.setup(machine, index - 1, index)
        self.work += 4 * count
        if not self.accepts(self.rise(machine, inside)):
            return
        for index in range(count):
            self.carried[index] = self.sequence[run.stop - 1 - index]
        self.splice(run, &self.carried[0], count)
        self.add_load(machine, change + inside)
        if not self.overloaded:
            self.save_best()

    cdef tick_t time_in(self, Run run, Run slot) noexcept nogil:
        cdef int32_t index, option, before = slot.first - 1
        cdef tick_t time = 0
        if before == self.source[slot.machine] and slot.stop == self.sink[slot.machine]:
            time = self.outside[slot.machine] if run.first < run.stop else 0
        for index in range(run.first, run.stop):
            option = self.option[self.sequence[index]]
            if run.machine != slot.machine:
                option = self.option_on(self.sequence[index], slot.machine)
            if option < 0:
                return NEVER
            time += self.setup(slot.machine, before, index) + self.option_duration[option]
            before = index
            self.work += 4
        return time + self.setup(slot.machine, before, slot.stop)

    cdef int32_t option_on(self, int32_t op, int32_t machine) noexcept nogil:
        cdef int32_t index
        for index in range(self.first_option[op], self.first_option[op + 1]):
            self.work += 1
            if self.option_machine[self.by_speed[index]] == machine:
                return self.by_speed[index]
        return -1

    cdef double rise(self, int32_t machine, tick_t change) noexcept nogil:
        cdef double before = max(self.load[machine] - self.level[machine], 0.0)
        cdef double after = max(self.load[machine] + change - self.level[machine], 0.0)
        return IDLE_PRICE * change + (after * after - before * before) / (2 * self.width)

    cdef bint accepts(self, double rise) noexcept nogil:
        if rise > 20 * self.temperature:  # hopeless, and common enough to spare the exponential
            return False
        return rise <= 0 or random_unit(&self.random) < exp(-rise / self.temperature)

    cdef void splice(self, Run run, const int32_t* ops, int32_t count) noexcept nogil:
        cdef int32_t index, op, growth = count - (run.stop - run.first)
        cdef int32_t behind = self.sink[run.machine] + 1 - run.stop if growth else 0
        memmove(
            &self.sequence[run.stop + growth], &self.sequence[run.stop], behind * sizeof(int32_t)
        )
        self.sink[run.machine] += growth
        for index in range(count):
            op = self.sequence[run.first + index] = ops[index]
            if self.option_machine[self.option[op]] != run.machine:
                self.option[op] = self.option_on(op, run.machine)
        for index in range(run.first, run.first + count + behind):
            self.place[self.sequence[index]] = index
        self.work += count + behind

    cdef void add_load(self, int32_t machine, tick_t change) noexcept nogil:
        self.overloaded -= self.load[machine] >= self.best_makespan
        self.load[machine] += change
        self.overloaded += self.load[machine] >= self.best_makespan

    cdef tick_t makespan(self) noexcept nogil:
        cdef int32_t machine
        cdef tick_t greatest = 0
        for machine in range(self.load.shape[0]):
            greatest = max(greatest, self.load[machine])
        return greatest

    cdef void save_best(self) noexcept nogil:
        cdef int32_t machine
        self.best_makespan, self.overloaded = self.makespan(), 0
        for machine in range(self.load.shape[0]):
            self.overloaded += self.load[machine] == self.best_makespan
        memcpy(&self.best_place[0], &self.place[0], self.operations * sizeof(int32_t))
        memcpy(&self.best_option[0], &self.option[0], self.operations * sizeof(int32_t))
        self.work += self.operations // 4
