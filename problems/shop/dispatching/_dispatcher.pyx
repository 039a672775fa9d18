"""Priority dispatching. Its contract is in the .pxd."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from heurion.problems.shop._timing cimport NEVER
from heurion.rules._evaluator cimport LANES

import numpy as np

from heurion.problems.shop import urgency
from heurion.problems.shop.dispatching.slots import tabulate_facts
from heurion.problems.shop.model import Schedule

cdef enum:  # the inputs of the `dispatch` slot; from NOW on they change while an operation waits
    DURATION, ARRIVAL, NOW, IDLE, SETUP, QUEUE, MACHINE_WORK
    NEXT_BACKLOG, NEXT_MACHINE_WORK, SECOND_BACKLOG, SECOND_MACHINE_WORK
    MEAN_MACHINE_WORK, HORIZON, DELAY, WORKER_WAIT, FREE_WORKERS, OPEN_SLACK, FIRST_FACT

cdef enum:  # the inputs of the `machine` slot
    ROUTE_DURATION, ROUTE_ARRIVAL, ROUTE_FREE, ROUTE_BACKLOG, ROUTE_SETUP, ROUTE_MACHINE_WORK
    ROUTE_END, ROUTE_ALTERNATIVES, ROUTE_URGENT_BACKLOG, ROUTE_FAMILY_BACKLOG, ROUTE_FIRST_END

cdef enum:
    SCORES_A_PASS = 1_000_000  # keeps a pass linear where queues are very long
    SHORTEST_LIST = 30
    ASLEEP = -1


@cython.final
cdef class Dispatcher:
    def __init__(self, shop, rule, routing):
        self.shop, self.timing = shop, Timing(shop)
        self.successors = Arcs(shop.precedence.successors)
        self.predecessor_count = np.diff(shop.precedence.predecessors.first)
        self.routes_late, self.outside = bool(shop.extras), shop.machines
        self.first_operation, self.first_option = shop.first_operation, shop.first_option
        self.option_machine = np.where(shop.machine == NONE, np.int32(self.outside), shop.machine)
        self.option_duration, self.option_crew = shop.duration, shop.crew
        self.first_member, self.member = shop.crew_members
        self.job, self.family, self.setups = shop.job, shop.family, shop.setup
        self.quickest, self.share, self.load = shop.quickest, shop.share, np.append(shop.load, 0)
        self.following, self.earliest = shop.work_after, shop.earliest
        self.available = np.append(shop.opening.machine_time, 0)
        self.mounted_at_first = np.append(shop.opening.machine_family, np.int32(0))
        self.worker_available = shop.opening.worker_time

        self.rule, self.routing = rule.evaluator(), routing.evaluator()
        self.facts, self.fact_inputs = tabulate_facts(shop, rule)
        self.routing_facts, self.routing_fact_inputs = tabulate_facts(shop, routing)
        if self.routing.reads[ROUTE_URGENT_BACKLOG] or self.rule.reads[OPEN_SLACK]:
            self.latest_start = urgency.latest_starts(shop)
        self.rescores = self.rule.compares or any(self.rule.reads[NOW:FIRST_FACT])
        self.looks_ahead = self.rule.reads[IDLE]
        self.shortlist = SHORTEST_LIST + SCORES_A_PASS // shop.operations
        self.bias, self.option_bias = np.zeros(shop.operations), np.zeros(len(shop.machine))

        machines = shop.machines + 1
        capacities = np.bincount(self.option_machine, minlength=machines)
        capacities = np.minimum(capacities, shop.operations if shop.arcs else shop.jobs)
        self.arriving, self.waiting = Heaps(capacities), Heaps(capacities)
        self.agenda = Heaps([3 * shop.operations])
        self.free, self.wake_time, self.backlog, self.work_left = np.zeros((4, machines), np.int64)
        self.mounted = np.zeros(machines, np.int32)
        self.worker_free = np.zeros(shop.workers, np.int64)
        self.batch = np.zeros(LANES, np.int32)
        if self.rule.compares:  # it must see all candidates in one run
            self.batch = np.zeros(max(min(2 * self.shortlist, capacities.max()), LANES), np.int32)
            self.rule.reserve(len(self.batch))
        self.order, self.option, self.worker, self.unplaced_predecessors = np.zeros(
            (4, shop.operations), np.int32
        )
        self.start, self.end = np.zeros((2, shop.operations), np.int64)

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
        """Returns the schedule of the last pass."""
        arrays = [self.order, self.option, self.start, self.end, self.worker]
        return Schedule(*map(np.array, arrays))

    cdef void begin(self) noexcept nogil:
        cdef int32_t machine, op
        self.placed = self.agenda.size[0] = 0
        self.makespan = self.total_left = self.horizon = 0
        for machine in range(self.free.shape[0]):
            self.free[machine], self.wake_time[machine] = self.available[machine], ASLEEP
            self.mounted[machine] = self.mounted_at_first[machine]
            self.work_left[machine] = self.load[machine]
            self.total_left += self.load[machine]
        self.worker_free[:] = self.worker_available
        self.unplaced_predecessors[:] = self.predecessor_count
        self.start[:] = self.earliest
        for op in range(self.start.shape[0]):
            if not self.predecessor_count[op]:
                self.send(op)

    cdef void proceed(self, int32_t until) noexcept nogil:
        cdef int32_t item
        cdef tick_t now
        while self.placed < until:
            now = <tick_t>self.agenda.at(0, 0).key
            item = self.agenda.remove(0, 0)
            if item > self.outside:
                self.route(item - self.outside - 1)
            elif self.wake_time[item] == now:  # else an earlier arrival has superseded this entry
                self.wake_time[item] = ASLEEP
                self.admit(item, now)
                self.place(self.choose(item, now), item)

    cdef void send(self, int32_t op) noexcept nogil:
        if self.routes_late and self.first_option[op + 1] > self.first_option[op] + 1:
            # Half a tick early, so that it is there for the decisions at its arrival.
            self.agenda.push(0, self.start[op] - 0.5, self.outside + 1 + op)
        else:
            self.route(op)

    cdef void route(self, int32_t op) noexcept nogil:
        cdef int32_t other, option = self.choose_option(op)
        cdef int32_t machine = self.option_machine[option]
        cdef tick_t duration = self.option_duration[option]
        self.option[op] = option
        if machine != self.outside:
            self.backlog[machine] += duration
            self.work_left[machine] += duration
            self.total_left += duration
        for other in range(self.first_option[op], self.first_option[op + 1]):
            if self.option_machine[other] != self.outside:
                self.work_left[self.option_machine[other]] -= self.share[op]
                self.total_left -= self.share[op]
        self.horizon = max(self.horizon, self.start[op] + duration + self.following[op])
        self.arriving.push(machine, self.start[op], op)
        self.wake(machine)

    cdef int32_t choose_option(self, int32_t op) noexcept nogil:
        cdef int32_t lane, lanes, column, first = self.first_option[op], best = first
        cdef int32_t stop = self.first_option[op + 1]
        cdef double score, lowest = INFINITY
        if stop == first + 1:
            return first
        while first < stop:
            lanes = min(stop - first, <int32_t>LANES)
            for lane in range(lanes):
                self.describe_option(lane, op, first + lane)
            self.routing.fill(ROUTE_ALTERNATIVES, lanes, stop - self.first_option[op])
            for column in range(self.routing_fact_inputs.shape[0]):
                self.routing.fill(
                    self.routing_fact_inputs[column], lanes, self.routing_facts[op, column]
                )
            self.routing.run(lanes)
            for lane in range(lanes):
                score = self.routing.output(0, lane) + self.option_bias[first + lane]
                if score < lowest:
                    lowest, best = score, first + lane
            first += lanes
        return best

    cdef void describe_option(self, int lane, int32_t op, int32_t option) noexcept nogil:
        cdef int32_t machine = self.option_machine[option]
        cdef tick_t setup = self.setup(machine, op), backlog = self.backlog[machine]
        self.routing.registers[ROUTE_DURATION, lane] = self.option_duration[option]
        self.routing.registers[ROUTE_ARRIVAL, lane] = self.start[op]
        self.routing.registers[ROUTE_FREE, lane] = self.free[machine]
        self.routing.registers[ROUTE_BACKLOG, lane] = backlog
        self.routing.registers[ROUTE_SETUP, lane] = setup
        self.routing.registers[ROUTE_MACHINE_WORK, lane] = self.work_left[machine]
        if self.routing.reads[ROUTE_END]:
            self.routing.registers[ROUTE_END, lane] = self.end_behind(op, option, backlog + setup)
        if self.routing.reads[ROUTE_FIRST_END]:
            self.routing.registers[ROUTE_FIRST_END, lane] = self.end_behind(op, option, setup)
        if self.routing.reads[ROUTE_URGENT_BACKLOG] or self.routing.reads[ROUTE_FAMILY_BACKLOG]:
            self.look_into_queue(lane, op, machine)

    cdef tick_t end_behind(self, int32_t op, int32_t option, tick_t work) noexcept nogil:
        cdef int32_t worker
        return self.staff(option, self.ready(op, self.option_machine[option], work), &worker).end

    cdef void look_into_queue(self, int lane, int32_t op, int32_t machine) noexcept nogil:
        cdef int32_t index, other, waiting = min(self.waiting.size[machine], self.shortlist)
        cdef int32_t count = waiting + min(self.arriving.size[machine], self.shortlist)
        cdef tick_t duration, urgent = 0, alike = 0
        cdef bint reads_urgent = self.routing.reads[ROUTE_URGENT_BACKLOG]
        for index in range(0 if machine == self.outside else count):
            other = self.queued(machine, index, waiting)
            duration = self.option_duration[self.option[other]]
            if reads_urgent and self.latest_start[other] < self.latest_start[op]:
                urgent += duration
            if not self.setups[machine, self.family[other], self.family[op]]:
                alike += duration
        self.routing.registers[ROUTE_URGENT_BACKLOG, lane] = urgent
        self.routing.registers[ROUTE_FAMILY_BACKLOG, lane] = alike

    cdef Span staff(self, int32_t option, tick_t ready, int32_t* worker) noexcept nogil:
        cdef int32_t index, candidate, crew = self.option_crew[option]
        cdef Span span, best
        worker[0] = NONE
        if not crew:
            return self.timing.span(option, NONE, ready)
        for index in range(self.first_member[crew], self.first_member[crew + 1]):
            candidate = self.member[index]
            span = self.timing.span(option, candidate, max(ready, self.worker_free[candidate]))
            # Of two who end together, the one who was busy for longer leaves the other to others.
            if worker[0] == NONE or span.end < best.end or (
                span.end == best.end and self.worker_free[candidate] > self.worker_free[worker[0]]
            ):
                worker[0], best = candidate, span
        return best

    cdef void wake(self, int32_t machine) noexcept nogil:
        cdef tick_t moment = self.free[machine]
        if not self.waiting.size[machine]:
            if not self.arriving.size[machine]:
                return
            moment = max(moment, <tick_t>self.arriving.at(machine, 0).key)
        if self.timing.has_calendars and machine != self.outside:
            moment = self.timing.set_up(machine, moment, 1) - 1  # when it next opens
        if moment != self.wake_time[machine]:
            self.wake_time[machine] = moment
            self.agenda.push(0, moment, machine)

    cdef void admit(self, int32_t machine, tick_t now) noexcept nogil:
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

    cdef int32_t choose(self, int32_t machine, tick_t now) noexcept nogil:
        # If scores change with time, the front of each heap is scored again: all of it, unless the
        # shop and the queue are both very large.
        cdef int32_t waiting = min(self.waiting.size[machine], self.shortlist)
        cdef int32_t arriving = self.looks_ahead * min(self.arriving.size[machine], self.shortlist)
        cdef int32_t count = waiting + arriving
        cdef int32_t lane, lanes, first = 0, best = 0
        cdef double score, lowest = INFINITY
        while self.rescores and count > 1 and first < count:
            lanes = min(count - first, <int32_t>self.batch.shape[0])
            for lane in range(lanes):
                self.batch[lane] = self.queued(machine, first + lane, waiting)
            self.score(machine, now, lanes)
            for lane in range(lanes):
                score = self.priority(lane)
                if score < lowest:
                    lowest, best = score, first + lane
            first += lanes
        if best < waiting:
            return self.waiting.remove(machine, best)
        return self.arriving.remove(machine, best - waiting)

    cdef void score(self, int32_t machine, tick_t now, int lanes) noexcept nogil:
        cdef int32_t lane, op, column
        cdef double mean_work = <double>self.total_left / max(self.outside, 1)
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
            self.rule.registers[SETUP, lane] = self.setup(machine, op)
            self.rule.registers[QUEUE, lane] = self.waiting.size[machine]
            self.rule.registers[MACHINE_WORK, lane] = self.work_left[machine]
            self.look_onward(lane, 1, now, NEXT_BACKLOG, NEXT_MACHINE_WORK)
            self.look_onward(lane, 2, now, SECOND_BACKLOG, SECOND_MACHINE_WORK)
            self.rule.registers[MEAN_MACHINE_WORK, lane] = mean_work
            self.rule.registers[HORIZON, lane] = max(self.horizon, now + self.work_left[machine])
            self.look_at_hours(lane, machine, now)
        self.rule.run(lanes)

    cdef void look_at_hours(self, int lane, int32_t machine, tick_t now) noexcept nogil:
        cdef int32_t index, worker, op = self.batch[lane], option = self.option[op]
        cdef int32_t crew = self.option_crew[option], free_workers = crew == 0
        cdef tick_t slack, ready = max(self.start[op], now)
        cdef Span span
        if self.rule.reads[DELAY] or self.rule.reads[WORKER_WAIT]:
            span = self.staff(option, ready, &worker)
            self.rule.registers[DELAY, lane] = span.end - ready - self.option_duration[option]
            self.rule.registers[WORKER_WAIT, lane] = span.start - ready if crew else 0
        if self.rule.reads[FREE_WORKERS]:
            for index in range(self.first_member[crew], self.first_member[crew + 1]):
                free_workers += self.worker_free[self.member[index]] <= now
            self.rule.registers[FREE_WORKERS, lane] = free_workers
        if self.rule.reads[OPEN_SLACK]:
            slack = self.latest_start[op] - now
            if slack > 0 and machine != self.outside and self.latest_start[op] < NEVER // 2:
                slack = self.timing.open_time(machine, now, self.latest_start[op])
            self.rule.registers[OPEN_SLACK, lane] = slack

    cdef void look_onward(
        self, int lane, int steps, tick_t now, int backlog_input, int work_input
    ) noexcept nogil:
        cdef int32_t onward, op = self.batch[lane]
        cdef tick_t backlog = 0, work = 0
        if op + steps < self.first_operation[self.job[op] + 1]:
            onward = self.option_machine[self.quickest[op + steps]]
            backlog = max(self.free[onward] - now, 0) + self.backlog[onward]
            work = self.work_left[onward]
        self.rule.registers[backlog_input, lane] = backlog
        self.rule.registers[work_input, lane] = work

    cdef void place(self, int32_t op, int32_t machine) noexcept nogil:
        cdef int32_t arc, successor, option = self.option[op]
        cdef tick_t duration = self.option_duration[option]
        cdef tick_t ready = self.ready(op, machine, self.setup(machine, op))
        cdef Span span = self.staff(option, ready, &self.worker[op])
        self.order[self.placed], self.start[op], self.end[op] = op, span.start, span.end
        self.placed += 1
        if self.worker[op] != NONE:
            self.worker_free[self.worker[op]] = span.worker_end
        if machine != self.outside:
            self.free[machine], self.mounted[machine] = span.end, self.family[op]
            self.backlog[machine] -= duration
            self.work_left[machine] -= duration
            self.total_left -= duration
        self.makespan = max(self.makespan, span.end)
        self.horizon = max(self.horizon, span.end + self.work_left[machine])
        self.wake(machine)
        for arc in range(self.successors.first[op], self.successors.first[op + 1]):
            successor = self.successors.operation[arc]
            self.start[successor] = max(self.start[successor], span.end + self.successors.lag[arc])
            self.unplaced_predecessors[successor] -= 1
            if not self.unplaced_predecessors[successor]:
                self.send(successor)
