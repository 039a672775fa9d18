"""Scores the moves of a critical path by Eq. 1. Its contract is in the .pxd.

Weights are never negative, so a move's plain estimate bounds its score. Only the few moves whose
estimate could win are tested for cycles, for tabu status and for their weights.
"""

cimport cython
from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport abs

from heurion.plugins.shop_search.kernel._segment cimport Segment, join, longest_path, single
from heurion.plugins.shop_search.kernel._selector cimport found, reset, wins
from heurion.problems.shop._timing cimport NEVER, NONE
from heurion.solving._random cimport random_below, random_unit

import numpy as np

from heurion.problems.shop.arrays import indices, offsets

cdef enum:
    INNER_REACH = 24  # how far an operation moves inside a block, where setups make that worthwhile
    WORK_PER_ESTIMATE = 8
    # Once shifts or transfers have taken so much work per operation, no more are tried. Where
    # machines have long queues of jobs with slack, a choice would otherwise take quadratic time.
    MOST_WORK = 200
    USUAL_WORK = 20  # transfers are sampled so as to take about so much
    SMALL_SHOP = 1000  # a shop with fewer operations gets the work of one with so many
    BRIDGES = 4  # how many operations are tried as a way around a setup, in each iteration


cdef inline Segment alone(Graph graph, node_t node) noexcept nogil:
    return single(graph.end[node - 1], graph.duration[node], graph.tail[node + 1])


cdef inline tick_t head_after(
    Graph graph, int32_t machine, node_t left, node_t node
) noexcept nogil:
    return graph.end[left] + graph.setup(machine, left, node)


cdef inline tick_t tail_before(
    Graph graph, int32_t machine, node_t node, node_t right
) noexcept nogil:
    return graph.setup(machine, node, right) + graph.tail[right]


cdef inline tick_t path_without(Graph graph, node_t node) noexcept nogil:
    """Returns the longest path through the arc that closes behind a node when it leaves."""
    cdef node_t left = graph.previous[node], right = graph.next[node]
    return head_after(graph, graph.machine[node], left, right) + graph.tail[right]


@cython.final
cdef class LongestPathScan:
    def __init__(self, Graph graph, TabuList tabu, Weights weights, seed):
        shop = graph.shop
        self.graph, self.tabu, self.weights, self.selector.random = graph, tabu, weights, seed
        self.flexible, self.stride = shop.flexible, 1
        self.size = max(shop.operations, SMALL_SHOP)
        self.critical = CriticalPath(shop.operations)
        self.path = self.critical.nodes
        self.heads = np.zeros(shop.operations, np.int64)
        self.cursor = np.zeros(shop.machines, np.int32)

    def extend(self):
        """Adds the moves beyond the paper's: exchanges between machines, and bridges."""
        shop = self.graph.shop
        self.bridges, self.exchanges = shop.has_setups, shop.flexible
        self.machine_options = indices(np.argsort(shop.machine, kind="stable"))
        self.first_machine_option = offsets(np.bincount(shop.machine, minlength=shop.machines))
        self.owner = self.graph.nodes[shop.owner]

    def moves(self, int64_t iteration):
        """Lists a critical path's feasible moves as (move, score), so that tests can see them."""
        self.listed = listed = []
        self.choose(iteration, INT64_MAX)
        self.listed = None
        return listed

    cdef bint choose(self, int64_t iteration, tick_t best_makespan) noexcept nogil:
        cdef int32_t block
        self.iteration, self.aspiration, self.cutoff = iteration, best_makespan, NEVER
        self.passed = 0
        reset(&self.selector)
        if self.weights.active:
            self.draw = random_unit(&self.selector.random)
        self.critical.trace(self.graph, &self.selector.random)
        for block in range(self.critical.blocks):
            self.scan_block(self.critical.block_first[block], self.critical.block_last[block])
        if self.flexible:
            self.scan_machines()
        if self.bridges:
            self.scan_bridges()
        self.work += self.passed
        return found(&self.selector)

    cdef void scan_block(self, int32_t first, int32_t last) noexcept nogil:
        cdef int32_t inner
        if self.graph.has_setups:
            for inner in range(first + 1, last - 1):
                self.scan_from(inner, min(inner + INNER_REACH, last - 1))
        elif first == 0 and self.critical.from_source:  # no operation could start it earlier
            self.scan_to(first, last)
            return
        elif last == self.critical.length - 1 and self.critical.to_sink:
            self.scan_from(first, last)
            return
        self.scan_from(first, last)
        if first + 1 < last:
            self.scan_to(first + 1, last)

    cdef void scan_from(self, int32_t first, int32_t last) noexcept nogil:
        cdef node_t u = self.path[first], v = self.path[first + 1], prior = v, right
        cdef node_t left = self.graph.previous[u]
        cdef int32_t index = first + 1, machine = self.graph.machine[u]
        cdef Segment pivot = alone(self.graph, u), passed = alone(self.graph, v), other
        cdef Segment with_pivot = join(pivot, self.graph.gap[v], passed)
        cdef tick_t estimate, head = head_after(self.graph, machine, left, v)
        self.work += 2 * WORK_PER_ESTIMATE * (last - first)
        # The path that leaves through u's job only grows as u goes further, which ends the loop.
        while max(head + passed.length, passed.end) + pivot.tail <= self.cutoff:
            right = self.graph.next[v]
            estimate = longest_path(
                head,
                join(passed, self.graph.setup(machine, v, u), pivot),
                tail_before(self.graph, machine, u, right),
            )
            if estimate <= self.cutoff:
                self.consider_shift(first, index, estimate)
            if index == last:
                break
            index, v = index + 1, right
            passed = join(passed, self.graph.gap[v], alone(self.graph, v))
        for index in range(first + 2, last + 1):
            v = self.path[index]
            right, other = self.graph.next[v], alone(self.graph, v)
            if other.end + with_pivot.length + self.graph.tail[right] <= self.cutoff:
                estimate = longest_path(
                    head_after(self.graph, machine, left, v),
                    join(other, self.graph.setup(machine, v, u), with_pivot),
                    tail_before(self.graph, machine, prior, right),
                )
                if estimate <= self.cutoff:
                    self.consider_shift(index, first, estimate)
            with_pivot, prior = join(with_pivot, self.graph.gap[v], other), v

    cdef void scan_to(self, int32_t first, int32_t last) noexcept nogil:
        cdef node_t v = self.path[last], u = self.path[last - 1], later = u, left
        cdef node_t right = self.graph.next[v]
        cdef int32_t index = last - 1, machine = self.graph.machine[v]
        cdef Segment pivot = alone(self.graph, v), passed = alone(self.graph, u), other
        cdef Segment with_pivot = join(passed, self.graph.gap[v], pivot)
        cdef tick_t estimate, tail = tail_before(self.graph, machine, u, right)
        self.work += 2 * WORK_PER_ESTIMATE * (last - first)
        while pivot.end + max(passed.length + tail, passed.tail) <= self.cutoff:
            left = self.graph.previous[u]
            estimate = longest_path(
                head_after(self.graph, machine, left, v),
                join(pivot, self.graph.setup(machine, v, u), passed),
                tail,
            )
            if estimate <= self.cutoff:
                self.consider_shift(last, index, estimate)
            if index == first:
                break
            passed = join(alone(self.graph, left), self.graph.gap[u], passed)
            index, u = index - 1, left
        for index in range(last - 2, first - 1, -1):
            u = self.path[index]
            left, other = self.graph.previous[u], alone(self.graph, u)
            if self.graph.end[left] + with_pivot.length + other.tail <= self.cutoff:
                estimate = longest_path(
                    head_after(self.graph, machine, left, later),
                    join(with_pivot, self.graph.setup(machine, v, u), other),
                    tail_before(self.graph, machine, u, right),
                )
                if estimate <= self.cutoff:
                    self.consider_shift(index, last, estimate)
            with_pivot, later = join(other, self.graph.gap[later], with_pivot), u

    cdef void consider_shift(self, int32_t origin, int32_t target, tick_t estimate) noexcept nogil:
        cdef node_t node = self.path[origin]
        cdef int32_t index
        cdef bint tabu = False
        if self.passed > MOST_WORK * self.size and found(&self.selector):
            return
        self.passed += abs(target - origin)
        if estimate >= self.aspiration:
            for index in range(origin + 1, target + 1):
                tabu |= self.tabu.forbids(self.path[index], node, self.iteration)
            for index in range(target, origin):
                tabu |= self.tabu.forbids(node, self.path[index], self.iteration)
        if (tabu and self.selector.ties) or self.may_cycle(origin, target):
            return
        cdef node_t after = self.path[target]
        if target < origin:
            after = self.graph.previous[after]
        cdef double score = self.weighted(origin, target) if self.weights.active else estimate
        self.offer(Move(node, self.graph.option[node], after, origin, target, NONE), score, tabu)

    cdef bint may_cycle(self, int32_t origin, int32_t target) noexcept nogil:
        cdef node_t other, node = self.path[origin]
        cdef int32_t index
        if origin < target and self.graph.may_reach(node + 1, self.path[target]):
            for index in range(target, origin, -1):
                other = self.path[index]
                if other == node + 1 or self.graph.may_reach(node + 1, other - 1):
                    return True
        elif target < origin and self.graph.may_reach(self.path[target], node - 1):
            for index in range(target, origin):
                other = self.path[index]
                if other == node - 1 or self.graph.may_reach(other + 1, node - 1):
                    return True
        return False

    cdef double weighted(self, int32_t origin, int32_t target) noexcept nogil:
        cdef int32_t index, low = min(origin, target), high = max(origin, target)
        cdef int32_t step = 1 if origin < target else -1
        cdef int32_t machine = self.graph.machine[self.path[origin]]
        cdef node_t node, other = self.graph.previous[self.path[low]]
        cdef tick_t time = self.graph.end[other]
        cdef double penalty, score = 0
        for index in range(low, high + 1):
            node = self.path[origin if index == target else index + step]
            time = max(self.graph.end[node - 1], time + self.graph.setup(machine, other, node))
            self.heads[index], time, other = time, time + self.graph.duration[node], node
        other = self.graph.next[self.path[high]]
        time = self.graph.tail[other]
        for index in range(high, low - 1, -1):
            node = self.path[origin if index == target else index + step]
            time = max(self.graph.tail[node + 1], time + self.graph.setup(machine, node, other))
            time, other = time + self.graph.duration[node], node
            penalty = self.weights.penalty(node, self.iteration, self.draw)
            score = max(score, self.heads[index] + time + penalty)
        return score

    cdef void scan_machines(self) noexcept nogil:
        cdef int32_t option, machine, index = 0
        cdef int64_t began = self.work
        cdef node_t node
        cdef tick_t bypass, around, least, too_long
        for machine in range(self.cursor.shape[0]):
            self.cursor[machine] = self.graph.first_source + machine
        if self.stride > 1:
            index = random_below(&self.selector.random, min(self.stride, self.critical.length))
        while index < self.critical.length and self.work < began + MOST_WORK * self.size:
            node = self.path[index]
            bypass = path_without(self.graph, node)
            around = self.graph.end[node - 1] + self.graph.tail[node + 1]
            # If an operation is critical through its job alone, only a faster machine can shorten
            # the path. Its other moves look harmless, and are so many that they trap the search.
            too_long = INT64_MAX
            self.work += self.graph.last_option[node] - self.graph.first_option[node]
            if around + self.graph.duration[node] == self.graph.makespan:
                too_long = self.graph.makespan
            for option in range(self.graph.first_option[node], self.graph.last_option[node] + 1):
                least = around + self.graph.option_duration[option]
                if option == self.graph.option[node] or least >= too_long:
                    continue
                if max(least, bypass) <= self.cutoff - self.surcharge(node, option):
                    self.scan_machine(index, option, bypass)
            index += self.stride
        cdef int64_t stride = (self.work - began) * self.stride // (USUAL_WORK * self.size)
        self.stride = <int32_t>min(max(stride, 1), self.critical.length)

    cdef void scan_machine(self, int32_t index, int32_t option, tick_t bypass) noexcept nogil:
        cdef int32_t machine = self.graph.option_machine[option]
        cdef node_t node = self.path[index], left = self.cursor[machine]
        cdef node_t right = self.graph.next[left]
        cdef tick_t arrival = self.graph.end[node - 1], remaining = self.graph.tail[node + 1]
        cdef tick_t head, tail, estimate, surcharge = self.surcharge(node, option)
        # The best place lies after all operations that end before the job arrives, and before all
        # whose tail is shorter than the job's. Arrivals rise along the path, as does the cursor.
        while right < self.graph.first_source and self.graph.end[right] <= arrival:
            left, right = right, self.graph.next[right]
        self.cursor[machine] = left
        if self.graph.has_setups and left < self.graph.first_source:  # a setup may be saved there
            left, right = self.graph.previous[left], left
        while True:
            self.work += WORK_PER_ESTIMATE
            head = max(arrival, head_after(self.graph, machine, left, node))
            tail = max(remaining, tail_before(self.graph, machine, node, right))
            estimate = max(head + self.graph.option_duration[option] + tail, bypass)
            if estimate <= self.cutoff - surcharge:
                self.consider_transfer(Move(node, option, left, index, index, NONE), estimate)
            if self.exchanges and right < self.graph.first_source:
                self.scan_exchange(Move(node, option, left, index, index, NONE), head)
            if tail == remaining or right >= self.graph.first_source:
                return
            left, right = right, self.graph.next[right]

    cdef void scan_exchange(self, Move move, tick_t head) noexcept nogil:
        cdef node_t node = move.node, partner = self.graph.next[move.after]
        cdef int32_t option, here = self.graph.machine[node], there = self.graph.machine[partner]
        cdef tick_t tail = tail_before(self.graph, there, node, self.graph.next[partner])
        cdef tick_t estimate = head + self.graph.option_duration[move.option]
        cdef tick_t cutoff = self.cutoff - self.surcharge(node, move.option)
        estimate += max(tail, self.graph.tail[node + 1])
        if estimate > cutoff:
            return
        for option in range(self.graph.first_option[partner], self.graph.last_option[partner] + 1):
            if self.graph.option_machine[option] == here:
                move.partner_option = option
        if move.partner_option == NONE:
            return
        head = head_after(self.graph, here, self.graph.previous[node], partner)
        tail = tail_before(self.graph, here, partner, self.graph.next[node])
        head, tail = max(head, self.graph.end[partner - 1]), max(tail, self.graph.tail[partner + 1])
        estimate = max(estimate, head + self.graph.option_duration[move.partner_option] + tail)
        if estimate <= cutoff - self.surcharge(partner, move.partner_option):
            self.consider_transfer(move, estimate)

    cdef void scan_bridges(self) noexcept nogil:
        cdef int32_t option, index = random_below(&self.selector.random, self.critical.length)
        cdef node_t node, right = self.path[index], left = self.graph.previous[right]
        cdef int32_t machine = self.graph.machine[right], first = self.first_machine_option[machine]
        cdef int32_t count = self.first_machine_option[machine + 1] - first
        cdef tick_t lead, duration, trail, estimate
        for _ in range(BRIDGES):
            option = self.machine_options[first + random_below(&self.selector.random, count)]
            node = self.owner[option]
            duration = self.graph.option_duration[option]
            lead = self.graph.setup(machine, left, node)
            trail = self.graph.setup(machine, node, right)
            if lead + duration + trail >= self.graph.gap[right]:
                continue
            estimate = longest_path(
                self.graph.end[left] + lead,
                single(self.graph.end[node - 1], duration, self.graph.tail[node + 1]),
                trail + self.graph.tail[right],
            )
            estimate = max(estimate, path_without(self.graph, node))
            self.consider_transfer(Move(node, option, left, index, index, NONE), estimate)

    cdef void consider_transfer(self, Move move, tick_t estimate) noexcept nogil:
        cdef node_t node = move.node, left = move.after, right = self.graph.next[left]
        cdef bint tabu = self.tabu.option_expiry[move.option] > self.iteration
        cdef double score = estimate + self.surcharge(node, move.option)
        if move.partner_option != NONE:
            tabu |= self.tabu.option_expiry[move.partner_option] > self.iteration
            score += self.surcharge(right, move.partner_option)
        if self.graph.may_reach(node + 1, left) or self.graph.may_reach(right, node - 1):
            return
        if self.weights.active:
            score += self.weights.penalty(node, self.iteration, self.draw)
        self.offer(move, score, tabu and estimate >= self.aspiration)

    cdef tick_t added_setups(self, Move move) noexcept nogil:
        cdef int32_t machine = self.graph.option_machine[move.option]
        cdef node_t node = move.node, right = self.graph.next[move.after]
        cdef node_t behind = self.graph.next[node]
        return (
            self.graph.setup(machine, move.after, node) + self.graph.setup(machine, node, right)
            + self.graph.setup(self.graph.machine[node], self.graph.previous[node], behind)
            - self.graph.gap[right] - self.graph.gap[node] - self.graph.gap[behind]
        )

    cdef void offer(self, Move move, double score, bint tabu) noexcept nogil:
        if self.setup_weight:
            score += self.setup_weight * max(self.added_setups(move), 0)
        if self.listed is not None:
            self.record(move, score)
        elif wins(&self.selector, score, tabu):
            self.move = move
            if not tabu:
                self.cutoff = <tick_t>score

    cdef void record(self, Move move, double score) noexcept with gil:
        self.listed.append((move, score))
