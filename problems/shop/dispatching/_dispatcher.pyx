"""Priority dispatching. Its contract is in the .pxd."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from heurion.rules._evaluator cimport LANES

import numpy as np

from heurion.problems.shop.dispatching.slots import FACTS
from heurion.problems.shop.model import Schedule

cdef enum:  # the inputs of the `dispatch` slot; from NOW on they change while an operation waits
    DURATION, ARRIVAL, NOW, IDLE, SETUP, QUEUE, MACHINE_WORK
    NEXT_BACKLOG, NEXT_MACHINE_WORK, SECOND_BACKLOG, SECOND_MACHINE_WORK
    MEAN_MACHINE_WORK, HORIZON, FIRST_FACT

cdef enum:  # the inputs of the `machine` slot
    ROUTE_DURATION, ROUTE_ARRIVAL, ROUTE_FREE, ROUTE_BACKLOG, ROUTE_SETUP, ROUTE_MACHINE_WORK

cdef enum:
    SCORES_A_PASS = 1_000_000  # keeps a pass linear where queues are very long
    SHORTEST_LIST = 30
    ASLEEP = -1


@cython.final
cdef class Dispatcher:
    def __init__(self, shop, rule, routing):
        self.shop = shop
        self.first_operation, self.first_option = shop.first_operation, shop.first_option
        self.option_machine, self.option_duration = shop.machine, shop.duration
        self.job, self.family, self.setups = shop.job, shop.family, shop.setup
        self.quickest, self.share, self.load = shop.quickest, shop.share, shop.load
        self.following = shop.after(shop.shortest)
        self.release, self.available = shop.opening.job_time, shop.opening.machine_time
        self.mounted_at_first = shop.opening.machine_family

        self.rule, self.routing = rule.evaluator(), routing.evaluator()
        used = {i: name for i, name in enumerate(FACTS, FIRST_FACT) if rule.program.reads(i)}
        facts = np.empty((shop.operations, len(used)))
        for column, name in enumerate(used.values()):
            facts[:, column] = FACTS[name][1](shop)
        self.facts, self.fact_inputs = facts, np.array(list(used), np.int32)
        self.rescores = any(self.rule.reads[NOW:FIRST_FACT])
        self.looks_ahead = self.rule.reads[IDLE]
        self.shortlist = SHORTEST_LIST + SCORES_A_PASS // shop.operations
        self.bias, self.option_bias = np.zeros(shop.operations), np.zeros(len(shop.machine))

        capacities = np.minimum(np.bincount(shop.machine, minlength=shop.machines), shop.jobs)
        self.arriving, self.waiting = Heaps(capacities), Heaps(capacities)
        self.agenda = Heaps([2 * shop.operations])
        self.free, self.due, self.backlog, self.work_left = np.zeros((4, shop.machines), np.int64)
        self.mounted = np.zeros(shop.machines, np.int32)
        self.batch = np.zeros(LANES, np.int32)
        self.order, self.option = np.zeros((2, shop.operations), np.int32)
        self.start = np.zeros(shop.operations, np.int64)

    def run(self, progress=lambda: 0):
        """Makes a pass, and returns its makespan.

        `progress` gives the share of a time limit that is spent. While the pass is in danger of
        ending late, queues keep the order of the scores that operations had on arrival.
        """
        cdef int32_t operations = <int32_t>self.order.shape[0], shortlist = self.shortlist
        with nogil:
            self.begin()
        while self.placed < operations:
            if self.placed and progress() > 0.5 + 0.5 * self.placed / operations:
                self.shortlist = 1
            with nogil:
                self.proceed(min(self.placed + 10_000, operations))
            self.shortlist = shortlist
            PyErr_CheckSignals()
        return self.makespan

    def schedule(self):
        option, start = np.array(self.option), np.array(self.start)
        return Schedule(np.array(self.order), option, start, start + self.shop.duration[option])

    cdef void begin(self) noexcept nogil:
        cdef int32_t machine, job
        self.placed = self.agenda.size[0] = 0
        self.makespan = self.total_left = self.horizon = 0
        for machine in range(self.free.shape[0]):
            self.free[machine], self.due[machine] = self.available[machine], ASLEEP
            self.mounted[machine] = self.mounted_at_first[machine]
            self.work_left[machine] = self.load[machine]
            self.total_left += self.load[machine]
        for job in range(self.release.shape[0]):
            self.route(self.first_operation[job], self.release[job])

    cdef void proceed(self, int32_t until) noexcept nogil:
        """Goes on until so many operations are placed."""
        cdef int32_t machine
        cdef int64_t now
        while self.placed < until:
            now = <int64_t>self.agenda.at(0, 0).key
            machine = self.agenda.remove(0, 0)
            if self.due[machine] == now:  # else an earlier arrival has superseded this entry
                self.due[machine] = ASLEEP
                self.admit(machine, now)
                self.place(self.choose(machine, now), machine)

    cdef void route(self, int32_t op, int64_t arrival) noexcept nogil:
        cdef int32_t other, option = self.choose_option(op, arrival)
        cdef int32_t machine = self.option_machine[option]
        cdef int64_t duration = self.option_duration[option]
        self.option[op], self.start[op] = option, arrival
        self.backlog[machine] += duration
        self.work_left[machine] += duration
        self.total_left += duration
        for other in range(self.first_option[op], self.first_option[op + 1]):
            self.work_left[self.option_machine[other]] -= self.share[op]
            self.total_left -= self.share[op]
        self.horizon = max(self.horizon, arrival + duration + self.following[op])
        self.arriving.push(machine, arrival, op)
        self.wake(machine)

    cdef int32_t choose_option(self, int32_t op, int64_t arrival) noexcept nogil:
        cdef int32_t lane, lanes, machine, first = self.first_option[op], best = first
        cdef int32_t stop = self.first_option[op + 1]
        cdef double score, lowest = INFINITY
        if stop == first + 1:
            return first
        while first < stop:
            lanes = min(stop - first, <int32_t>LANES)
            for lane in range(lanes):
                machine = self.option_machine[first + lane]
                self.routing.registers[ROUTE_DURATION, lane] = self.option_duration[first + lane]
                self.routing.registers[ROUTE_ARRIVAL, lane] = arrival
                self.routing.registers[ROUTE_FREE, lane] = self.free[machine]
                self.routing.registers[ROUTE_BACKLOG, lane] = self.backlog[machine]
                self.routing.registers[ROUTE_SETUP, lane] = self.setups[
                    machine, self.mounted[machine], self.family[op]
                ]
                self.routing.registers[ROUTE_MACHINE_WORK, lane] = self.work_left[machine]
            self.routing.run(lanes)
            for lane in range(lanes):
                score = self.routing.output(0, lane) + self.option_bias[first + lane]
                if score < lowest:
                    lowest, best = score, first + lane
            first += lanes
        return best

    cdef void wake(self, int32_t machine) noexcept nogil:
        """Puts the machine's next decision on the agenda, if it has work in sight."""
        cdef int64_t due = self.free[machine]
        if not self.waiting.size[machine]:
            if not self.arriving.size[machine]:
                return
            due = max(due, <int64_t>self.arriving.at(machine, 0).key)
        if due != self.due[machine]:
            self.due[machine] = due
            self.agenda.push(0, due, machine)

    cdef void admit(self, int32_t machine, int64_t now) noexcept nogil:
        """Moves what has arrived into the queue, by its score of this moment."""
        cdef int lane, lanes = LANES
        while lanes == LANES:
            lanes = 0
            while lanes < LANES and self.arriving.size[machine]:
                if self.arriving.at(machine, 0).key > now:
                    break
                self.batch[lanes] = self.arriving.remove(machine, 0)
                lanes += 1
            if lanes:
                self.score(machine, now, lanes)
            for lane in range(lanes):
                self.waiting.push(machine, self.priority(lane), self.batch[lane])

    cdef int32_t choose(self, int32_t machine, int64_t now) noexcept nogil:
        """Takes the candidate with the lowest score off its queue.

        If scores change with time, the front of each heap is scored again: all of it, unless the
        shop and the queue are both very large.
        """
        cdef int32_t waiting = min(self.waiting.size[machine], self.shortlist)
        cdef int32_t arriving = self.looks_ahead * min(self.arriving.size[machine], self.shortlist)
        cdef int32_t count = waiting + arriving
        cdef int32_t lane, lanes, index, first = 0, best = 0
        cdef double score, lowest = INFINITY
        while self.rescores and count > 1 and first < count:
            lanes = min(count - first, <int32_t>LANES)
            for lane in range(lanes):
                index = first + lane
                if index < waiting:
                    self.batch[lane] = self.waiting.at(machine, index).item
                else:
                    self.batch[lane] = self.arriving.at(machine, index - waiting).item
            self.score(machine, now, lanes)
            for lane in range(lanes):
                score = self.priority(lane)
                if score < lowest:
                    lowest, best = score, first + lane
            first += lanes
        if best < waiting:
            return self.waiting.remove(machine, best)
        return self.arriving.remove(machine, best - waiting)

    cdef void score(self, int32_t machine, int64_t now, int lanes) noexcept nogil:
        """Runs the rule on the operations in `batch`."""
        cdef int32_t lane, op, column
        cdef double mean_work = <double>self.total_left / self.free.shape[0]
        for lane in range(lanes):
            op = self.batch[lane]
            self.rule.registers[DURATION, lane] = self.option_duration[self.option[op]]
            self.rule.registers[ARRIVAL, lane] = self.start[op]
            for column in range(self.fact_inputs.shape[0]):
                self.rule.registers[self.fact_inputs[column], lane] = self.facts[op, column]
            if not self.rescores:
                continue
            self.rule.registers[NOW, lane] = now
            self.rule.registers[IDLE, lane] = max(self.start[op] - now, 0)
            self.rule.registers[SETUP, lane] = self.setups[
                machine, self.mounted[machine], self.family[op]
            ]
            self.rule.registers[QUEUE, lane] = self.waiting.size[machine]
            self.rule.registers[MACHINE_WORK, lane] = self.work_left[machine]
            self.look_onward(lane, 1, now, NEXT_BACKLOG, NEXT_MACHINE_WORK)
            self.look_onward(lane, 2, now, SECOND_BACKLOG, SECOND_MACHINE_WORK)
            self.rule.registers[MEAN_MACHINE_WORK, lane] = mean_work
            self.rule.registers[HORIZON, lane] = max(self.horizon, now + self.work_left[machine])
        self.rule.run(lanes)

    cdef void look_onward(
        self, int lane, int steps, int64_t now, int backlog_input, int work_input
    ) noexcept nogil:
        """Describes the machine that the job visits so many steps later."""
        cdef int32_t onward, op = self.batch[lane]
        cdef int64_t backlog = 0, work = 0
        if op + steps < self.first_operation[self.job[op] + 1]:
            onward = self.option_machine[self.quickest[op + steps]]
            backlog = max(self.free[onward] - now, 0) + self.backlog[onward]
            work = self.work_left[onward]
        self.rule.registers[backlog_input, lane] = backlog
        self.rule.registers[work_input, lane] = work

    cdef void place(self, int32_t op, int32_t machine) noexcept nogil:
        cdef int64_t duration = self.option_duration[self.option[op]]
        cdef int64_t setup = self.setups[machine, self.mounted[machine], self.family[op]]
        cdef int64_t end = max(self.start[op], self.free[machine] + setup) + duration
        self.order[self.placed], self.start[op] = op, end - duration
        self.placed += 1
        self.free[machine], self.mounted[machine] = end, self.family[op]
        self.backlog[machine] -= duration
        self.work_left[machine] -= duration
        self.total_left -= duration
        self.makespan = max(self.makespan, end)
        self.horizon = max(self.horizon, end + self.work_left[machine])
        self.wake(machine)
        if op + 1 < self.first_operation[self.job[op] + 1]:
            self.route(op + 1, end)
