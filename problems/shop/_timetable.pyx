"""Bookings of machines and workers. Its contract is in the .pxd."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int32_t
from libc.string cimport memmove

from heurion.problems.shop._timing cimport NEVER, NONE, earliest_start

import numpy as np

from heurion.problems.shop.arrays import indices, offsets
from heurion.problems.shop.model import Schedule

cdef tick_t END_OF_TIME = INT64_MAX // 2

_BOOKING = np.dtype(
    [(name, np.int64) for name in ("begin", "end", "room")]
    + [(name, np.int32) for name in ("op", "family")]
)


@cython.final
cdef class Timetable:
    def __init__(self, shop, Costs costs):
        self.shop, self.timing, self.costs = shop, Timing(shop), costs
        self.predecessors = Arcs(shop.precedence.predecessors)
        self.machines = shop.machines
        self.first_operation, self.first_option = shop.first_operation, shop.first_option
        self.option_machine, self.option_crew = shop.machine, shop.crew
        self.family, self.setups = shop.family, shop.setup
        self.first_member, self.member = shop.crew_members
        self.earliest, self.pin = shop.earliest, shop.pin
        pinned = np.flatnonzero(shop.pin != NONE)
        self.pinned = indices(pinned[np.diff(shop.first_option)[pinned].argsort(kind="stable")])

        by_machine = np.bincount(shop.machine + 1, minlength=shop.machines + 1)[1:]
        by_crew = np.bincount(shop.crew, minlength=len(shop.crews))
        by_member = by_crew.repeat(np.diff(self.first_member))
        by_worker = np.bincount(self.member, by_member, shop.workers)
        first = offsets(np.minimum(np.append(by_machine, by_worker), shop.operations) + 2) + 1
        bookings = np.zeros(first[len(first) - 1], _BOOKING)
        first, opening = first[: len(first) - 1], shop.opening
        bookings["op"][first - 1] = NONE
        bookings["end"][first - 1] = np.append(opening.machine_time, opening.worker_time)
        bookings["family"][first[: shop.machines] - 1] = opening.machine_family
        self.bookings, self.first, self.stop = bookings, first, first.copy()
        self.widest = np.zeros(shop.machines, np.int64)

        self.option, self.worker = np.full((2, shop.operations), NONE, np.int32)
        self.start, self.end, self.worker_end, self.turn = np.zeros((4, shop.operations), np.int64)
        self.option_bias = np.zeros(shop.options)

    def lay_out(
        self,
        const int32_t[::1] order,
        const int32_t[::1] option,
        const int32_t[::1] worker,
        bint fill_gaps,
    ):
        """Places all operations in this order, each as early as it can be, and pins first.

        An option or worker that is NONE is chosen. Without `fill_gaps`, each machine and worker
        keeps the order given. Returns whether the result is feasible.
        """
        cdef tick_t[::1] free = np.zeros(self.first.shape[0], np.int64)
        cdef int32_t index, op, choice, machine, resource
        cdef tick_t ready
        cdef Placement best
        with nogil:
            if order.shape[0]:
                self.reset(&option[0], &worker[0])
            for index in range(order.shape[0]):
                op = order[index]
                if self.pin[op] == NONE:
                    ready, best.score = self.ready(op), INFINITY
                    if worker[op] != NONE:
                        ready = max(ready, free[self.machines + worker[op]])
                    for choice in range(self.first_option[op], self.first_option[op + 1]):
                        if option[op] == NONE or option[op] == choice:
                            machine = self.option_machine[choice]
                            self.try_option(
                                op,
                                choice,
                                worker[op],
                                ready if machine == NONE else max(ready, free[machine]),
                                &best,
                            )
                    self.put(op, best)
                machine = self.option_machine[self.option[op]]
                if not fill_gaps and machine != NONE:
                    free[machine] = max(free[machine], self.end[op])
                if not fill_gaps and self.worker[op] != NONE:
                    resource = self.machines + self.worker[op]
                    free[resource] = max(free[resource], self.worker_end[op])
        return not self.overrun()

    def load(self, schedule):
        """Books a feasible schedule exactly as it is."""
        cdef const int32_t[::1] order = schedule.order, option = schedule.option
        cdef const int32_t[::1] worker = schedule.worker
        cdef const tick_t[::1] start = schedule.start, end = schedule.end
        cdef int32_t index, op, machine
        cdef Placement placement
        with nogil:
            clear(self)
            for index in range(order.shape[0]):
                op = order[index]
                placement.option, placement.worker = option[op], worker[op]
                placement.turn = self.turns
                placement.span = self.timing.span(option[op], worker[op], start[op])
                placement.span.start, placement.span.end = start[op], end[op]
                machine = self.option_machine[option[op]]
                if machine != NONE:
                    placement.machine_slot = self.stop[machine]
                if worker[op] != NONE:
                    placement.worker_slot = self.stop[self.machines + worker[op]]
                self.put(op, placement)

    def close_gaps(self, const int32_t[::1] order, int64_t until_work):
        """Moves each operation in turn to where it ends first, if that costs nothing.

        `order` must be topological. Returns how many moved. It ends early at `until_work`.
        """
        cdef int32_t index, op, moved = 0
        cdef double costs_before
        cdef Placement old, new
        with nogil:
            self.preference = Preference(0, 0, 1e30)
            for index in range(order.shape[0]):
                op = order[index]
                if self.pin[op] != NONE or self.work > until_work or not may_gain(self, op):
                    continue
                costs_before, old = self.side_costs, self.take(op)
                new = self.find(op, self.ready(op), NONE, NONE)
                if new.span.end < old.span.end:
                    self.put(op, new)
                    if not self.unmet_setups and self.side_costs <= costs_before * (1 + 1e-12):
                        moved += 1
                        continue
                    self.take(op)
                self.put(op, old)
                self.side_costs = costs_before
        return moved

    def schedule(self):
        """Returns a copy of the full timetable."""
        order = self.shop.precedence.repair(np.lexsort((self.turn, self.end, self.start)))
        return Schedule(order, *map(np.array, (self.option, self.start, self.end, self.worker)))

    cdef void reset(self, const int32_t* options, const int32_t* workers) noexcept nogil:
        cdef int32_t index, op, option, worker
        cdef Placement placement, best
        clear(self)
        for index in range(self.pinned.shape[0]):
            op, best.span.start = self.pinned[index], END_OF_TIME
            worker = workers[op] if workers else NONE
            for option in range(self.first_option[op], self.first_option[op + 1]):
                if not options or options[op] == NONE or options[op] == option:
                    placement = self.find(op, self.earliest[op], option, worker)
                    if placement.span.start < best.span.start or (
                        placement.span.start == best.span.start and placement.score < best.score
                    ):
                        best = placement
            self.put(op, best)

    cdef tick_t ready(self, int32_t op) noexcept nogil:
        cdef tick_t ready = self.earliest[op]
        cdef int32_t arc
        for arc in range(self.predecessors.first[op], self.predecessors.first[op + 1]):
            ready = max(
                ready, self.end[self.predecessors.operation[arc]] + self.predecessors.lag[arc]
            )
        return ready

    cdef Placement find(
        self, int32_t op, tick_t ready, int32_t option, int32_t worker
    ) noexcept nogil:
        cdef Placement best
        best.score = INFINITY
        if option != NONE:
            self.try_option(op, option, worker, ready, &best)
            return best
        for option in range(self.first_option[op], self.first_option[op + 1]):
            self.try_option(op, option, worker, ready, &best)
        return best

    cdef void try_option(
        self, int32_t op, int32_t option, int32_t worker, tick_t ready, Placement* best
    ) noexcept nogil:
        cdef int32_t slot, first_slot, machine = self.option_machine[option]
        cdef int32_t family = self.family[op]
        cdef tick_t setup, next_setup, spared, start, duration = self.timing.duration[option]
        cdef double fixed = self.preference.duration * duration + self.option_bias[option]
        cdef double cost
        cdef const Booking* before
        cdef const Booking* after
        cdef Placement placement
        self.work += 4
        if ready + duration + fixed >= best.score:
            return
        placement.option, placement.turn = option, self.turns
        if machine == NONE:
            self.staff(&placement, worker, ready, END_OF_TIME)
            cost = self.costs.of_choice(op, NONE, placement.worker)
            placement.score = placement.span.end + fixed + self.preference.cost * cost
            if placement.score < best.score:
                best[0] = placement
            return

        slot = first_slot = (
            self.slot_after(machine, ready) if self.widest[machine] >= duration
            else self.stop[machine]
        )
        while slot <= self.stop[machine]:
            while self.bookings[slot].room < duration:
                slot += 1
            before, after = &self.bookings[slot - 1], &self.bookings[slot]
            placement.machine_slot = slot
            slot += 1
            self.work += 35
            if before.end + duration + fixed >= best.score:
                break
            setup = self.setup(machine, before.family, family)
            next_setup = self.setup(machine, family, after.family)
            if setup + duration + next_setup > after.room:
                continue
            start = earliest_start(ready, self.timing.set_up(machine, before.end, setup))
            if not self.staff(&placement, worker, start, after.begin):
                continue
            # An operation of no duration goes after all others that end at the same instant.
            if placement.span.start >= after.end:
                continue
            if self.timing.set_up(machine, placement.span.end, next_setup) > after.begin:
                continue
            spared = self.setup(machine, before.family, after.family)
            cost = self.costs.of_choice(op, machine, placement.worker)
            cost += self.costs.of_link(machine, before.op, op, setup)
            if after.op != NONE:
                cost += self.costs.of_link(machine, op, after.op, next_setup)
                cost -= self.costs.of_link(machine, before.op, after.op, spared)
            placement.score = (
                placement.span.end
                + fixed
                + self.preference.setup * max(setup + next_setup - spared, 0)
                + self.preference.cost * max(cost, 0)
            )
            if placement.score < best.score:
                best[0] = placement
        self.work += (slot - first_slot) // 2

    cdef bint staff(
        self, Placement* placement, int32_t worker, tick_t ready, tick_t limit
    ) noexcept nogil:
        cdef int32_t index, slot, candidate, crew = self.option_crew[placement.option]
        cdef Span span, alone = self.timing.span(placement.option, NONE, ready)
        cdef tick_t idle, least_idle = 0
        cdef bint found = False
        placement.worker, placement.span = NONE, alone
        if not crew or alone.end > limit:
            return alone.end <= limit
        for index in range(self.first_member[crew], self.first_member[crew + 1]):
            candidate = self.member[index]
            if worker != NONE and candidate != worker:
                continue
            slot = self.slot_after(self.machines + candidate, ready)
            while True:
                self.work += 25
                span.start = max(ready, self.bookings[slot - 1].end)
                span.end = span.start + self.timing.duration[placement.option]
                if span.end > limit:
                    break
                span = self.timing.span(placement.option, candidate, span.start)
                if span.worker_end <= self.bookings[slot].begin:
                    break
                slot += 1
            # Of two who end together, the one who was idle for less leaves the longer gap free.
            idle = span.start - self.bookings[slot - 1].end
            if span.end < limit or (span.end == limit and (not found or idle < least_idle)):
                placement.worker, placement.worker_slot, placement.span = candidate, slot, span
                found, limit, least_idle = True, span.end, idle
        return found

    cdef int32_t slot_after(self, int32_t resource, tick_t moment) noexcept nogil:
        cdef int32_t half, low = self.first[resource], count = self.stop[resource] + 1 - low
        self.work += 25
        while count > 1:
            half = count >> 1
            low += half if self.bookings[low + half - 1].end <= moment else 0
            count -= half
        return low

    cdef int32_t slot_of(self, int32_t resource, int32_t op, tick_t end) noexcept nogil:
        cdef int32_t slot = self.slot_after(resource, end - 1)
        while self.bookings[slot].op != op:
            slot += 1
        return slot

    cdef void put(self, int32_t op, Placement placement) noexcept nogil:
        cdef int32_t machine = self.option_machine[placement.option], worker = placement.worker
        cdef Span span = placement.span
        self.option[op], self.worker[op], self.turn[op] = placement.option, worker, placement.turn
        self.start[op], self.end[op], self.worker_end[op] = span.start, span.end, span.worker_end
        self.turns += 1
        self.side_costs += self.costs.of_choice(op, machine, worker)
        if machine != NONE:
            self.count_link(machine, placement.machine_slot, -1)
            shift(self, machine, placement.machine_slot, 1)
            self.bookings[placement.machine_slot] = Booking(
                span.start, span.end, 0, op, self.family[op]
            )
            self.count_link(machine, placement.machine_slot, 1)
            self.count_link(machine, placement.machine_slot + 1, 1)
        if worker != NONE:
            shift(self, self.machines + worker, placement.worker_slot, 1)
            self.bookings[placement.worker_slot] = Booking(span.start, span.worker_end, 0, op, 0)

    cdef Placement take(self, int32_t op) noexcept nogil:
        cdef Placement old
        cdef int32_t machine = self.option_machine[self.option[op]], worker = self.worker[op]
        old.option, old.worker, old.turn = self.option[op], worker, self.turn[op]
        old.span = Span(self.start[op], self.end[op], self.worker_end[op])
        self.option[op] = NONE
        self.side_costs -= self.costs.of_choice(op, machine, worker)
        if machine != NONE:
            old.machine_slot = self.slot_of(machine, op, self.end[op])
            self.count_link(machine, old.machine_slot, -1)
            self.count_link(machine, old.machine_slot + 1, -1)
            shift(self, machine, old.machine_slot + 1, -1)
            self.count_link(machine, old.machine_slot, 1)
        if worker != NONE:
            old.worker_slot = self.slot_of(self.machines + worker, op, self.worker_end[op])
            shift(self, self.machines + worker, old.worker_slot + 1, -1)
        return old

    cdef void count_link(self, int32_t machine, int32_t slot, int32_t sign) noexcept nogil:
        if slot == self.stop[machine]:
            return
        cdef const Booking* before = &self.bookings[slot - 1]
        cdef Booking* booking = &self.bookings[slot]
        cdef tick_t setup = self.setup(machine, before.family, booking.family)
        if sign > 0:
            booking.room = self.timing.open_time(machine, before.end, booking.begin)
            if booking.begin >= NEVER:
                booking.room = booking.begin - before.end
            self.widest[machine] = max(self.widest[machine], booking.room)
        self.unmet_setups += sign * (booking.room < setup)
        self.side_costs += sign * self.costs.of_link(machine, before.op, booking.op, setup)

    cdef tick_t job_end(self, int32_t job) noexcept nogil:
        cdef int32_t op
        cdef tick_t end = 0
        for op in range(self.first_operation[job], self.first_operation[job + 1]):
            end = max(end, self.end[op])
        return end

    cdef double overrun(self) noexcept nogil:
        cdef int32_t index, op
        cdef double total = self.unmet_setups
        for index in range(self.pinned.shape[0]):
            op = self.pinned[index]
            total += max(self.start[op], self.ready(op)) - self.pin[op]
        if self.timing.has_calendars:
            for op in range(self.end.shape[0]):
                total += self.end[op] >= NEVER
        return total

    cdef double cost(self) noexcept nogil:
        cdef int32_t job
        cdef tick_t end, makespan = 0, lateness = -NEVER
        cdef double total = self.side_costs
        for job in range(self.first_operation.shape[0] - 1):
            end = self.job_end(job)
            makespan, lateness = max(makespan, end), max(lateness, end - self.costs.due[job])
            total += self.costs.of_job(job, end)
        return total + self.costs.of_peaks(makespan, lateness)


cdef void clear(Timetable table) noexcept nogil:
    """Takes all operations out."""
    cdef int32_t resource
    table.side_costs, table.unmet_setups = 0, 0
    table.option[:] = NONE
    table.widest[:] = -1
    for resource in range(table.first.shape[0]):
        table.stop[resource] = table.first[resource]
        table.bookings[table.first[resource]] = Booking(
            END_OF_TIME, END_OF_TIME, END_OF_TIME, NONE, 0
        )


cdef inline void shift(Timetable table, int32_t resource, int32_t slot, int32_t by) noexcept nogil:
    """Moves a resource's bookings from `slot` on by one place, up or down."""
    cdef int32_t count = table.stop[resource] + 1 - slot
    memmove(&table.bookings[slot + by], &table.bookings[slot], count * sizeof(Booking))
    table.stop[resource] += by
    table.work += 20 + count // 2


cdef bint may_gain(Timetable table, int32_t op) noexcept nogil:
    """False if the operation surely cannot end earlier, which spares taking it out."""
    cdef tick_t duration, ready = table.ready(op), end = table.end[op]
    cdef int32_t option, machine, slot
    for option in range(table.first_option[op], table.first_option[op + 1]):
        machine, duration = table.option_machine[option], table.timing.duration[option]
        if ready + duration >= end:
            continue
        if machine == NONE or table.widest[machine] >= duration:
            return True
        slot = table.stop[machine]
        if machine == table.option_machine[table.option[op]]:
            slot = table.slot_of(machine, op, end)
        if table.bookings[slot - 1].end + duration < end:
            return True
    return False
