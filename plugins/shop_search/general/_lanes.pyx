"""Scoring moves side by side. Its contract is in the .pxd."""

cimport cython
from libc.stdint cimport int32_t, uint32_t

from heurion.plugins.shop_search.general._network cimport MACHINE, WORKER, Node
from heurion.problems.shop._costs cimport (
    FLOW_TIME, LATE_JOBS, MAKESPAN, MAX_LATENESS, TARDINESS,
)
from heurion.problems.shop._timing cimport NEVER, earliest_start, tick_t

import numpy as np

cdef float FAR_EARLIER = -1e30


cdef inline void fill(float* lanes, float value) noexcept nogil:
    """Sets each lane."""
    cdef int lane
    for lane in range(LANES):
        lanes[lane] = value


cdef inline void add(float* lanes, const float* shifts, float weight) noexcept nogil:
    """Adds to each lane its weighted shift."""
    cdef int lane
    for lane in range(LANES):
        lanes[lane] += weight * shifts[lane]


cdef inline void raise_to(float* lanes, const float* shifts, float offset) noexcept nogil:
    """Raises each lane to at least the shift plus `offset`."""
    cdef int lane
    cdef float other
    for lane in range(LANES):
        other = shifts[lane] + offset
        lanes[lane] = lanes[lane] if lanes[lane] > other else other


cdef inline void add_lateness(
    float* lanes, const float* shifts, float lateness, float weight
) noexcept nogil:
    """Adds to each lane the weighted change in max(lateness, 0) that its shift makes."""
    cdef int lane
    cdef float early = min(lateness, <float>0)
    for lane in range(LANES):
        lanes[lane] += weight * max(shifts[lane] + early, early - lateness)


@cython.final
cdef class Lanes:
    def __init__(self, Network network, aim, aim_weight):
        self.network, self.aim, self.aim_weight = network, aim, aim_weight
        self.shifts = np.zeros(network.operations + 1, [("lane", "f4", LANES)])
        self.shifted = np.zeros(network.operations + 1, np.int32)
        self.row = np.zeros(network.nobody + 1, np.int32)
        self.relinked = np.zeros(network.nobody + 1, np.uint32)

    cdef void score(self) noexcept nogil:
        cdef int32_t row
        self.propagate()
        self.total()
        for row in range(1, self.rows):
            self.row[self.shifted[row]] = 0
        self.work += 2 * self.network.operations + 5 * self.rows
        self.work += 8 * self.network.last_of_job.shape[0]

    cdef void propagate(self) noexcept nogil:
        cdef int32_t index, op, lane
        cdef uint32_t retimed
        cdef const Node* node
        cdef Shifts shift
        self.rows = 1
        for index in range(self.mark_relinked(), self.network.operations):
            op = self.network.order[index]
            node, retimed = &self.network.nodes[op], self.relinked[op]
            if not (
                retimed
                | self.row[node.predecessor]
                | self.row[node.previous[MACHINE]]
                | self.row[node.previous[WORKER]]
                | node.other_predecessors
            ):
                continue
            shift_ready(self, op, shift.lane)
            if self.network.timing.has_calendars:
                if node.setup:  # it takes open time, so it can shift by more than its start does
                    retimed |= nonzero(self.shifts_of(node.previous[MACHINE]))
                if not shift_in_calendars(self, node, shift.lane, retimed) | retimed:
                    continue
            self.shifts[self.rows] = shift
            self.row[op], self.shifted[self.rows], self.relinked[op] = self.rows, op, 0
            while retimed:
                lane, retimed = lowest_bit(retimed), retimed & (retimed - 1)
                self.shifts[self.rows].lane[lane] = self.retime(op, lane)
            self.rows += 1

    cdef int32_t mark_relinked(self) noexcept nogil:
        cdef int32_t lane, side, first_rank = self.network.operations
        cdef const Node* nodes = &self.network.nodes[0]
        cdef const Move* move
        for lane in range(self.count):
            move = &self.moves[lane]
            self.relinked[move.op] |= 1U << lane
            first_rank = min(first_rank, nodes[move.op].rank)
            for side in range(2):
                self.relinked[nodes[move.op].next[side]] |= 1U << lane
                self.relinked[move.next[side]] |= 1U << lane
                if nodes[move.next[side]].rank >= 0:
                    first_rank = min(first_rank, nodes[move.next[side]].rank)
        return first_rank

    cdef float retime(self, int32_t op, int lane) noexcept nogil:
        cdef const Move* move = &self.moves[lane]
        cdef const Node* nodes = &self.network.nodes[0]
        cdef const Node* node = &nodes[op]
        if op == move.op:
            return move.end - node.end[MACHINE]
        cdef int32_t arc, side, other
        cdef tick_t free, ready = node.earliest
        for arc in range(self.network.first_arc(op), self.network.first_arc(op + 1)):
            other = self.network.predecessors.operation[arc]
            free = nodes[other].end[MACHINE] + <tick_t>self.shifts_of(other)[lane]
            ready = max(ready, free + self.network.predecessors.lag[arc])
        for side in range(2):
            if move.next[side] == op:
                other = move.op
                free = move.end - (self.network.timing.unattended[move.option] if side else 0)
            else:
                other = node.previous[side]
                if other == move.op:
                    other = nodes[other].previous[side]
                free = nodes[other].end[side] + <tick_t>self.shifts_of(other)[lane]
            if side == MACHINE:
                free = self.network.set_up_for(node.resource[MACHINE], free, other, op)
            ready = earliest_start(ready, free)
        return self.network.timing.span(node.option, node.worker, ready).end - node.end[MACHINE]

    cdef void total(self) noexcept nogil:
        cdef int32_t job, index, op, lane, measure
        cdef const Node* nodes = &self.network.nodes[0]
        cdef const double* weights = self.network.costs.weights
        cdef Shifts measures[FLOW_TIME + 1]  # the change in each measure that follows from the jobs
        cdef Shifts overrun, behind
        cdef double cost
        for measure in range(FLOW_TIME + 1):
            fill(measures[measure].lane, FAR_EARLIER if measure in (MAKESPAN, MAX_LATENESS) else 0)
        fill(overrun.lane, 0)
        fill(behind.lane, 0)
        for job in range(self.network.last_of_job.shape[0]):
            add_job(self, job, measures, overrun.lane)
        for index in range(self.network.pinned.shape[0]):
            add(overrun.lane, self.shifts_of(self.network.pinned[index]), 1)
        for index in range(1, self.rows if self.guidance else 1):
            op = self.shifted[index]
            add_lateness(
                behind.lane, self.shifts_of(op), nodes[op].start - self.aim[op], self.aim_weight[op]
            )
        for lane in range(self.count):
            cost = self.moves[lane].side_costs + self.network.costs.penalty * overrun.lane[lane]
            for measure in range(FLOW_TIME + 1):
                cost += weights[measure] * measures[measure].lane[lane]
            self.changes[lane], self.scores[lane] = cost, cost + self.guidance * behind.lane[lane]


cdef inline void shift_ready(Lanes lanes, int32_t op, float* shift) noexcept nogil:
    """Finds how a node's `ready` shifts: by the most that an arc's shift exceeds its slack."""
    cdef const Node* nodes = &lanes.network.nodes[0]
    cdef const Node* node = &nodes[op]
    cdef int32_t arc, other = node.predecessor
    cdef tick_t free = nodes[other].end[MACHINE] + node.lag
    fill(shift, node.earliest - node.ready)
    raise_to(shift, lanes.shifts_of(other), free - node.ready)
    if node.other_predecessors:
        for arc in range(lanes.network.first_arc(op) + 1, lanes.network.first_arc(op + 1)):
            other = lanes.network.predecessors.operation[arc]
            free = nodes[other].end[MACHINE] + lanes.network.predecessors.lag[arc]
            raise_to(shift, lanes.shifts_of(other), free - node.ready)
    other = node.previous[MACHINE]
    free = lanes.network.set_up(node.resource[MACHINE], nodes[other].end[MACHINE], node.setup)
    raise_to(shift, lanes.shifts_of(other), free - node.ready)
    other = node.previous[WORKER]
    if other != lanes.network.nobody:
        raise_to(shift, lanes.shifts_of(other), nodes[other].end[WORKER] - node.ready)


cdef inline uint32_t shift_in_calendars(
    Lanes lanes, const Node* node, float* shift, uint32_t skipped
) noexcept nogil:
    """Turns shifts of `ready` into shifts of the end, and returns a bit for each that was not 0."""
    cdef uint32_t shifted = nonzero(shift), left = shifted & ~skipped
    cdef tick_t ready, end
    cdef int lane
    while left:
        lane, left = lowest_bit(left), left & (left - 1)
        ready = node.ready + <tick_t>shift[lane]
        end = lanes.network.timing.span(node.option, node.worker, ready).end
        shift[lane] = end - node.end[MACHINE]
        lanes.work += 8
    return shifted


cdef inline void add_job(Lanes lanes, int32_t job, Shifts* measures, float* overrun) noexcept nogil:
    """Adds what the shift of one job's end does to each measure that the objective has."""
    cdef const Node* nodes = &lanes.network.nodes[0]
    cdef const double* weights = lanes.network.costs.weights
    cdef int32_t index, op, lane, last = lanes.network.last_of_job[job]
    cdef tick_t end = nodes[last].end[MACHINE], lateness = end - lanes.network.costs.due[job]
    cdef float slack = -lateness, weight = lanes.network.costs.weight[job]
    cdef Shifts shift = lanes.shifts[lanes.row[last]]
    for index in range(lanes.network.first_final[job], lanes.network.first_final[job + 1]):
        op = lanes.network.finals[index]
        if op != last:
            raise_to(shift.lane, lanes.shifts_of(op), nodes[op].end[MACHINE] - end)
    if weights[MAKESPAN]:
        raise_to(measures[MAKESPAN].lane, shift.lane, end - lanes.network.makespan)
    if weights[MAX_LATENESS]:
        raise_to(measures[MAX_LATENESS].lane, shift.lane, lateness - lanes.network.max_lateness)
    if weights[TARDINESS]:
        add_lateness(measures[TARDINESS].lane, shift.lane, lateness, weight)
    if weights[LATE_JOBS]:
        for lane in range(LANES):
            measures[LATE_JOBS].lane[lane] += weight * ((shift.lane[lane] > slack) - (slack < 0))
    if weights[FLOW_TIME]:
        add(measures[FLOW_TIME].lane, shift.lane, weight)
    if lanes.network.timing.has_calendars:  # work that finds no open time ends after NEVER
        for lane in range(LANES):
            overrun[lane] += shift.lane[lane] if end >= NEVER or shift.lane[lane] > NEVER / 2 else 0


cdef inline uint32_t nonzero(const float* shifts) noexcept nogil:
    """A bit for each lane whose shift is not 0."""
    cdef uint32_t bits = 0
    cdef int lane
    for lane in range(LANES):
        bits |= <uint32_t>(shifts[lane] != 0) << lane
    return bits


cdef inline int lowest_bit(uint32_t bits) noexcept nogil:
    """The index of the lowest bit that is set, by de Bruijn multiplication."""
    return DE_BRUIJN[((bits & (~bits + 1)) * 0x077CB531U) >> 27]


cdef int[32] DE_BRUIJN = [
    0, 1, 28, 2, 29, 14, 24, 3, 30, 22, 20, 15, 25, 17, 4, 8,
    31, 27, 13, 23, 21, 19, 16, 7, 26, 12, 18, 6, 11, 5, 10, 9,
]
