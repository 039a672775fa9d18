"""N7 within critical blocks, and k-insertion on other machines, scored by Eq. 1.

Weights are never negative, so a move's plain estimate bounds its score. Only the few moves whose
estimate could win are tested for cycles, for tabu status and for their weights.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from heurion.solving._random cimport random_below, random_bits, random_unit
from heurion.plugins.shop_search._segment cimport join, longest_path, single

import numpy as np

cdef enum:
    INNER_REACH = 24  # how far an operation moves inside a block, where setups make that worthwhile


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


@cython.final
cdef class Neighborhood:
    def __init__(self, Graph graph, TabuList tabu, Weights weights, seed):
        shop = graph.shop
        self.graph, self.tabu, self.weights, self.random = graph, tabu, weights, seed
        self.flexible = shop.flexible
        self.path, self.block_first, self.block_last = np.zeros((3, shop.operations), np.int32)
        self.heads = np.zeros(shop.operations, np.int64)
        self.cursor = np.zeros(shop.machines, np.int32)

    cdef bint choose(self, int64_t iteration, tick_t best_makespan) noexcept nogil:
        """False if there is no move. If all are tabu, one is taken at random."""
        cdef int32_t block
        self.iteration, self.aspiration = iteration, best_makespan
        self.score, self.cutoff, self.ties, self.tabu_moves = INFINITY, INT64_MAX, 0, 0
        if self.weights.active:
            self.draw = random_unit(&self.random)
        self.trace_critical_path()
        for block in range(self.blocks):
            self.scan_block(self.block_first[block], self.block_last[block])
        if self.flexible:
            self.scan_machines()
        return self.ties or self.tabu_moves

    cdef void trace_critical_path(self) noexcept nogil:
        cdef node_t source, other, node = 0
        cdef int32_t index, stays, ends, starts = 0, length = 0, blocks = 0, first = 0
        cdef tick_t by_job = 0, by_machine = 0
        cdef uint64_t coins = random_bits(&self.random)
        for source in range(self.graph.first_source, self.graph.first_sink):
            other = self.graph.next[source]
            by_machine = self.graph.end[source] + self.graph.gap[other] + self.graph.tail[other]
            if by_machine == self.graph.makespan and other < self.graph.first_source:
                starts += 1
                if starts == 1 or random_below(&self.random, starts) == 0:
                    node, self.from_source = other, True
        for index in range(self.graph.released.shape[0]):
            other = self.graph.released[index]
            if self.graph.end[other - 1] + self.graph.tail[other] == self.graph.makespan:
                starts += 1
                if starts == 1 or random_below(&self.random, starts) == 0:
                    node, self.from_source = other, False
        while self.graph.rank[node] >= 0:
            other = self.graph.next[node]
            by_job = self.graph.tail[node + 1]
            by_machine = self.graph.gap[other] + self.graph.tail[other]
            coins = (coins >> 1) | (coins << 63)
            stays = by_machine + <tick_t>(coins & 1) > by_job
            # Each turn writes a block, which counts once it has ended with two operations or more.
            # Arithmetic stands in for branches that could not be predicted.
            self.path[length] = node
            self.block_first[blocks], self.block_last[blocks] = first, length
            ends = (not stays) | (other >= self.graph.first_source)
            blocks += ends & (length > first)
            length += 1
            first += ends * (length - first)
            node += 1 + stays * (other - node - 1)
        self.length, self.blocks, self.to_sink = length, blocks, by_machine >= by_job

    cdef void scan_block(self, int32_t first, int32_t last) noexcept nogil:
        """N7: the block's first or last operation moves inside it, or another moves to an end."""
        cdef int32_t inner
        if self.graph.has_setups:
            self.scan_from(first, last)
            for inner in range(first + 1, last - 1):
                self.scan_from(inner, min(inner + INNER_REACH, last - 1))
            self.scan_to(first + 1, last)
        elif first == 0 and self.from_source:  # no other operation could start this block earlier
            self.scan_to(first, last)
        elif last == self.length - 1 and self.to_sink:
            self.scan_from(first, last)
        else:
            self.scan_from(first, last)
            self.scan_to(first + 1, last)

    cdef void scan_from(self, int32_t first, int32_t last) noexcept nogil:
        """Moves `path[first]` after each later operation, and each of those before it."""
        cdef node_t u = self.path[first], second = self.path[first + 1], v, prior = u, right
        cdef node_t left = self.graph.previous[u]
        cdef int32_t index, machine = self.graph.machine[u]
        cdef Segment pivot = alone(self.graph, u), with_pivot = pivot, passed = pivot, other
        cdef tick_t estimate, head = head_after(self.graph, machine, left, second)
        for index in range(first + 1, last + 1):
            v = self.path[index]
            right, other = self.graph.next[v], alone(self.graph, v)
            passed = other if prior == u else join(passed, self.graph.gap[v], other)
            estimate = longest_path(
                head,
                join(passed, self.graph.setup(machine, v, u), pivot),
                tail_before(self.graph, machine, u, right),
            )
            if estimate <= self.cutoff:
                self.consider_shift(first, index, estimate)
            if prior != u:
                estimate = longest_path(
                    head_after(self.graph, machine, left, v),
                    join(other, self.graph.setup(machine, v, u), with_pivot),
                    tail_before(self.graph, machine, prior, right),
                )
                if estimate <= self.cutoff:
                    self.consider_shift(index, first, estimate)
            with_pivot, prior = join(with_pivot, self.graph.gap[v], other), v

    cdef void scan_to(self, int32_t first, int32_t last) noexcept nogil:
        """Moves `path[last]` before each earlier operation, and each of those after it."""
        cdef node_t v = self.path[last], second = self.path[last - 1], u, later = v, left
        cdef node_t right = self.graph.next[v]
        cdef int32_t index, machine = self.graph.machine[v]
        cdef Segment pivot = alone(self.graph, v), with_pivot = pivot, passed = pivot, other
        cdef tick_t estimate, tail = tail_before(self.graph, machine, second, right)
        for index in range(last - 1, first - 1, -1):
            u = self.path[index]
            left, other = self.graph.previous[u], alone(self.graph, u)
            passed = other if later == v else join(other, self.graph.gap[later], passed)
            estimate = longest_path(
                head_after(self.graph, machine, left, v),
                join(pivot, self.graph.setup(machine, v, u), passed),
                tail,
            )
            if estimate <= self.cutoff:
                self.consider_shift(last, index, estimate)
            if later != v:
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
        if estimate >= self.aspiration:
            for index in range(origin + 1, target + 1):
                tabu |= self.tabu.forbids(self.path[index], node, self.iteration)
            for index in range(target, origin):
                tabu |= self.tabu.forbids(node, self.path[index], self.iteration)
        if (tabu and self.ties) or self.may_cycle(origin, target):
            return
        if self.wins(self.weighted(origin, target) if self.weights.active else estimate, tabu):
            self.origin, self.target = origin, target
            self.move.node, self.move.option = node, self.graph.option[node]
            self.move.after = self.path[target]
            if target < origin:
                self.move.after = self.graph.previous[self.move.after]

    cdef bint may_cycle(self, int32_t origin, int32_t target) noexcept nogil:
        """A cycle needs a path between the operation's job neighbour and one that it passes."""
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
        """Eq. 1: the greatest new head + duration + new tail + W over the reordered operations."""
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
        """Mastrolilli and Gambardella's (2000) k-insertion of each critical operation.

        One that its job alone makes critical may only go to a quicker machine. Its other moves
        cannot shorten the path, yet look harmless, and are so many that they would trap the search.
        """
        cdef int32_t index, option, machine
        cdef node_t node, left, right
        cdef tick_t bridge, around, least, too_long
        for machine in range(self.cursor.shape[0]):
            self.cursor[machine] = self.graph.first_source + machine
        for index in range(self.length):
            node = self.path[index]
            left, right = self.graph.previous[node], self.graph.next[node]
            bridge = head_after(self.graph, self.graph.machine[node], left, right)
            bridge += self.graph.tail[right]  # the path that closes behind the operation
            around = self.graph.end[node - 1] + self.graph.tail[node + 1]
            too_long = INT64_MAX
            if around + self.graph.duration[node] == self.graph.makespan:
                too_long = self.graph.makespan
            for option in range(self.graph.first_option[node], self.graph.last_option[node] + 1):
                least = around + self.graph.option_duration[option]
                if option == self.graph.option[node] or least >= too_long:
                    continue
                if max(least, bridge) <= self.cutoff:
                    self.scan_machine(index, option, bridge)

    cdef void scan_machine(self, int32_t index, int32_t option, tick_t bridge) noexcept nogil:
        """The best place lies after all that end before the job arrives, and before all whose tail
        is shorter than the job's. Arrivals rise along the path, so the cursor only advances."""
        cdef int32_t machine = self.graph.option_machine[option]
        cdef node_t node = self.path[index], left = self.cursor[machine]
        cdef node_t right = self.graph.next[left]
        cdef tick_t arrival = self.graph.end[node - 1], remaining = self.graph.tail[node + 1]
        cdef tick_t head, tail, estimate
        while right < self.graph.first_source and self.graph.end[right] <= arrival:
            left, right = right, self.graph.next[right]
        self.cursor[machine] = left
        if self.graph.has_setups and left < self.graph.first_source:  # a setup may be saved there
            left, right = self.graph.previous[left], left
        while True:
            head = max(arrival, head_after(self.graph, machine, left, node))
            tail = max(remaining, tail_before(self.graph, machine, node, right))
            estimate = max(head + self.graph.option_duration[option] + tail, bridge)
            if estimate <= self.cutoff:
                self.consider_transfer(index, option, left, estimate)
            if tail == remaining or right >= self.graph.first_source:
                return
            left, right = right, self.graph.next[right]

    cdef void consider_transfer(
        self, int32_t index, int32_t option, node_t left, tick_t estimate
    ) noexcept nogil:
        cdef node_t node = self.path[index], right = self.graph.next[left]
        cdef bint tabu = self.tabu.option_expiry[option] > self.iteration
        cdef double score = estimate
        if self.graph.may_reach(node + 1, left) or self.graph.may_reach(right, node - 1):
            return
        if self.weights.active:
            score += self.weights.penalty(node, self.iteration, self.draw)
        if self.wins(score, tabu and estimate >= self.aspiration):
            self.origin = self.target = index
            self.move.node, self.move.option, self.move.after = node, option, left

    cdef bint wins(self, double score, bint tabu) noexcept nogil:
        """Whether a move replaces the choice so far. Equals have equal chances."""
        if tabu:
            self.tabu_moves += 1
            return self.ties == 0 and random_below(&self.random, self.tabu_moves) == 0
        if score < self.score:
            self.score, self.cutoff, self.ties = score, <tick_t>score, 1
            return True
        if score > self.score:
            return False
        self.ties += 1
        return random_below(&self.random, self.ties) == 0
