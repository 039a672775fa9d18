"""Scoring moves side by side. Its contract is in the .pxd."""

cimport cython
from libc.stdint cimport int32_t, uint32_t

from heurion.plugins.shop_search.general._network cimport MACHINE, WORKER, Node
from heurion.problems.shop._costs cimport (
    FLOW_TIME, LATE_JOBS, MAKESPAN, MAX_LATENESS, TARDINESS, Costs,
)
from heurion.problems.shop._timing cimport NEVER, earliest_start, tick_t

import numpy as np

cdef float FAR_EARLIER = -1e30


cdef inline void fill(float* lanes, float value) noexcept nogil:
    cdef int lane
    for lane in range(LANES):
        lanes[lane] = value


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
        self.work += 2 * self.network.operations + 5 * self.rows + 8 * self.network.last_of_job.shape[0]

    cdef void propagate(self) noexcept nogil:
        cdef int32_t index, arc, op, other, side, lane, first_rank = self.network.operations
        cdef uint32_t special, moved
        cdef tick_t slack
        cdef const Move* move
        cdef const Node* node
        cdef const Node* nodes = &self.network.nodes[0]
        cdef Shifts shift
        for lane in range(self.count):
            move, node = &self.moves[lane], &nodes[self.moves[lane].op]
            self.relinked[move.op] |= 1U << lane
            first_rank = min(first_rank, node.rank)
            for side in range(2):
                self.relinked[node.next[side]] |= 1U << lane
                self.relinked[move.next[side]] |= 1U << lane
                if nodes[move.next[side]].rank >= 0:
                    first_rank = min(first_rank, nodes[move.next[side]].rank)

        self.rows = 1
        for index in range(first_rank, self.network.operations):
            op = self.network.order[index]
            node, special = &nodes[op], self.relinked[op]
            if not (
                special
                | self.row[node.predecessor]
                | self.row[node.previous[MACHINE]]
                | self.row[node.previous[WORKER]]
                | node.other_predecessors
            ):
                continue

            # Each arc lets the node be ready no earlier than its own shift, less its slack.
            fill(shift.lane, node.earliest - node.ready)
            other = node.predecessor
            slack = node.ready - nodes[other].end[MACHINE] - node.lag
            raise_to(shift.lane, self.shifts_of(other), -slack)
            if node.other_predecessors:
                for arc in range(
                    self.network.predecessors.first[op] + 1, self.network.predecessors.first[op + 1]
                ):
                    other = self.network.predecessors.operation[arc]
                    slack = node.ready - nodes[other].end[MACHINE] - self.network.predecessors.lag[arc]
                    raise_to(shift.lane, self.shifts_of(other), -slack)
            other = node.previous[MACHINE]
            slack = node.ready - self.network.set_up(
                node.resource[MACHINE], nodes[other].end[MACHINE], node.setup
            )
            raise_to(shift.lane, self.shifts_of(other), -slack)
            other = node.previous[WORKER]
            if other != self.network.nobody:
                raise_to(shift.lane, self.shifts_of(other), nodes[other].end[WORKER] - node.ready)

            if self.network.timing.has_calendars:
                moved = 0
                for lane in range(LANES):
                    moved |= <uint32_t>(shift.lane[lane] != 0) << lane
                if node.setup:  # it takes open time, so it can shift by more than its start does
                    for lane in range(LANES):
                        special |= <uint32_t>(self.shifts_of(node.previous[MACHINE])[lane] != 0) << lane
                if not moved | special:
                    continue
                moved &= ~special
                while moved:
                    lane, moved = lowest_bit(moved), moved & (moved - 1)
                    shift.lane[lane] = self.network.timing.span(
                        node.option, node.worker, node.ready + <tick_t>shift.lane[lane]
                    ).end - node.end[MACHINE]
                    self.work += 8
            self.shifts[self.rows] = shift
            self.row[op], self.shifted[self.rows], self.relinked[op] = self.rows, op, 0
            while special:
                lane, special = lowest_bit(special), special & (special - 1)
                self.shifts[self.rows].lane[lane] = self.retime(op, lane)
            self.rows += 1

    cdef float retime(self, int32_t op, int lane) noexcept nogil:
        cdef const Move* move = &self.moves[lane]
        cdef const Node* nodes = &self.network.nodes[0]
        cdef const Node* node = &nodes[op]
        if op == move.op:
            return move.end - node.end[MACHINE]
        cdef int32_t arc, side, other
        cdef tick_t free, ready = node.earliest
        for arc in range(self.network.predecessors.first[op], self.network.predecessors.first[op + 1]):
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
                free = self.network.set_up(
                    node.resource[MACHINE], free, self.network.setup(node.resource[MACHINE], other, op)
                )
            ready = earliest_start(ready, free)
        return self.network.timing.span(node.option, node.worker, ready).end - node.end[MACHINE]

    cdef void total(self) noexcept nogil:
        cdef int32_t job, index, op, last, lane
        cdef tick_t end
        cdef float lateness, weight
        cdef const Node* nodes = &self.network.nodes[0]
        cdef const double* weights = self.network.costs.weights
        cdef Shifts shift, tardiness, late_jobs, flow_time, makespan, max_lateness, overrun, behind
        cdef double cost
        for lane in range(LANES):
            tardiness.lane[lane] = late_jobs.lane[lane] = flow_time.lane[lane] = 0
            overrun.lane[lane] = behind.lane[lane] = 0
            makespan.lane[lane] = max_lateness.lane[lane] = FAR_EARLIER
        for job in range(self.network.last_of_job.shape[0]):
            last = self.network.last_of_job[job]
            end, shift = nodes[last].end[MACHINE], self.shifts[self.row[last]]
            for index in range(self.network.first_final[job], self.network.first_final[job + 1]):
                op = self.network.finals[index]
                if op != last:
                    raise_to(shift.lane, self.shifts_of(op), nodes[op].end[MACHINE] - end)
            lateness, weight = end - self.network.costs.due[job], self.network.costs.weight[job]
            if weights[MAKESPAN]:
                raise_to(makespan.lane, shift.lane, end - self.network.makespan)
            if weights[MAX_LATENESS]:
                raise_to(
                    max_lateness.lane,
                    shift.lane,
                    end - self.network.costs.due[job] - self.network.max_lateness,
                )
            if weights[TARDINESS]:
                add_lateness(tardiness.lane, shift.lane, lateness, weight)
            if weights[LATE_JOBS]:
                for lane in range(LANES):
                    late_jobs.lane[lane] += weight * ((lateness + shift.lane[lane] > 0) - (lateness > 0))
            if weights[FLOW_TIME]:
                for lane in range(LANES):
                    flow_time.lane[lane] += weight * shift.lane[lane]
            if self.network.timing.has_calendars:
                for lane in range(LANES):
                    overrun.lane[lane] += (
                        shift.lane[lane] if end >= NEVER or shift.lane[lane] > NEVER // 2 else 0
                    )
        for index in range(self.network.pinned.shape[0]):
            for lane in range(LANES):
                overrun.lane[lane] += self.shifts_of(self.network.pinned[index])[lane]
        if self.guidance:
            for index in range(1, self.rows):
                op = self.shifted[index]
                add_lateness(
                    behind.lane, self.shifts[index].lane, nodes[op].start - self.aim[op], self.aim_weight[op]
                )
        for lane in range(self.count):
            cost = self.moves[lane].side_costs + self.network.costs.penalty * overrun.lane[lane]
            cost += weights[TARDINESS] * tardiness.lane[lane] + weights[LATE_JOBS] * late_jobs.lane[lane]
            cost += weights[FLOW_TIME] * flow_time.lane[lane] + weights[MAKESPAN] * makespan.lane[lane]
            cost += weights[MAX_LATENESS] * max_lateness.lane[lane]
            self.changes[lane], self.scores[lane] = cost, cost + self.guidance * behind.lane[lane]


cdef inline int lowest_bit(uint32_t bits) noexcept nogil:
    """The index of the lowest bit that is set, by de Bruijn multiplication."""
    return DE_BRUIJN[((bits & (~bits + 1)) * 0x077CB531U) >> 27]


cdef int[32] DE_BRUIJN = [
    0, 1, 28, 2, 29, 14, 24, 3, 30, 22, 20, 15, 25, 17, 4, 8,
    31, 27, 13, 23, 21, 19, 16, 7, 26, 12, 18, 6, 11, 5, 10, 9,
]
