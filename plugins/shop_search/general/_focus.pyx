"""What an iteration works on. Its contract is in the .pxd."""

cimport cython
from libc.stdint cimport int32_t

from heurion.plugins.shop_search.general._network cimport MACHINE, Node
from heurion.problems.shop._costs cimport (
    CHANGES, FLOW_TIME, LATE_JOBS, MAKESPAN, MAX_LATENESS, SETUP_TIME, TARDINESS,
)
from heurion.problems.shop._timing cimport NEVER
from heurion.solving._random cimport random_unit

import numpy as np

from heurion.problems.shop import objectives


@cython.final
cdef class Focus:
    def __init__(self, shop, Network network, seed):
        self.network, self.random, self.ideal = network, seed, shop.ideal_ends
        self.levels = np.array(
            [[each.get(name, 0) for name in objectives.MEASURES] for each in shop.objective.levels],
            float,
        )
        self.mean_duration = max(shop.shortest.mean(), 1)
        self.deadline = np.zeros(shop.jobs, np.int64)
        self.suspects = np.zeros(shop.operations + shop.jobs, np.int32)
        self.blame = np.zeros(shop.operations + shop.jobs)

    cdef bint choose(self, double onward) noexcept nogil:
        cdef int32_t level, index, first = 0, levels = <int32_t>self.levels.shape[0]
        cdef int32_t turn = <int32_t>(MEASURES * random_unit(&self.random))
        if self.network.overrun:
            self.level, self.measure = 0, OVERRUN
            self.accuse()
            return True
        while first + 1 < levels and random_unit(&self.random) < onward:
            first += 1
        for level in range(first, first + levels):
            self.level = level % levels
            for index in range(turn, turn + MEASURES):
                self.measure = index % MEASURES
                if self.levels[self.level, self.measure]:
                    self.accuse()
                    if self.count:
                        return True
        return False

    cdef void accuse(self) noexcept nogil:
        cdef int32_t job, op, index, machine
        cdef tick_t end, due
        cdef double cost, weight
        cdef bint can_be_saved
        cdef const Node* node
        self.count = 0
        if self.measure == SETUP_TIME or self.measure == CHANGES:
            for op in range(self.network.operations):
                node = &self.network.nodes[op]
                cost = self.network.costs.of_choice(
                    op, self.network.option_machine[node.option], node.worker
                )
                machine = node.resource[MACHINE]
                if machine != self.network.nobody:
                    cost += self.network.link_cost(machine, node.previous[MACHINE], op)
                    cost += self.network.link_cost(machine, op, node.next[MACHINE])
                if cost > 0:
                    self.suspect(op, cost)
            return
        if self.measure == OVERRUN:
            for index in range(self.network.pinned.shape[0]):
                op = self.network.pinned[index]
                if self.network.nodes[op].start > self.network.pin[op]:
                    self.suspect(op, 1)
        for job in range(self.ideal.shape[0]):
            op, due = self.network.last_of_job[job], self.network.costs.due[job]
            end, weight = self.network.nodes[op].end[MACHINE], self.network.costs.weight[job]
            if self.measure == OVERRUN:
                weight = end >= NEVER
            elif end <= self.ideal[job]:
                continue
            elif self.measure == TARDINESS:
                weight = weight if end > due else 0
            elif self.measure == LATE_JOBS:  # those that are nearly on time are the easiest to save
                can_be_saved = self.ideal[job] <= due < end
                weight = weight / (end - due + self.mean_duration) if can_be_saved else 0
            elif self.measure == MAKESPAN:
                weight = end == self.network.makespan
            elif self.measure == MAX_LATENESS:
                weight = due < NEVER and end - due == self.network.max_lateness
            if weight > 0:
                self.suspect(op, weight)

    cdef void set_deadlines(self) noexcept nogil:
        cdef int32_t job, level, measure
        cdef tick_t end, due, deadline
        cdef bint guards[MEASURES]
        for measure in range(MEASURES):
            guards[measure] = False
            for level in range(self.level + 1):
                guards[measure] |= self.levels[level, measure] > 0
        for job in range(self.deadline.shape[0]):
            end = self.network.nodes[self.network.last_of_job[job]].end[MACHINE]
            due, deadline = self.network.costs.due[job], max(end, NEVER - 1)
            if guards[MAKESPAN]:
                deadline = self.network.makespan
            if guards[MAX_LATENESS] and due < NEVER:
                deadline = min(deadline, due + self.network.max_lateness)
            if guards[TARDINESS] or (guards[LATE_JOBS] and (end <= due or self.ideal[job] <= due)):
                deadline = min(deadline, max(end, due))
            self.deadline[job] = end if guards[FLOW_TIME] else deadline

    cdef int32_t draw(self) noexcept nogil:
        cdef double drawn = self.blame[self.count - 1] * random_unit(&self.random)
        cdef int32_t half, low = 0, count = self.count
        while count > 1:
            half = count >> 1
            low += half if self.blame[low + half - 1] <= drawn else 0
            count -= half
        return self.suspects[low]
