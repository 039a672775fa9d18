"""The disjunctive graph of a schedule. Its contract is in the .pxd."""

cimport cython
from libc.stdint cimport int32_t

from heurion.problems.shop._timing cimport earliest_start

import numpy as np

from heurion.problems.shop.model import Schedule


cdef inline void propagate(
    Graph graph, int32_t first_head, int32_t last_tail, bint setups
) noexcept nogil:
    cdef Py_ssize_t index, node
    cdef tick_t by_machine
    for index in range(first_head, graph.order.shape[0]):
        node = graph.order[index]
        by_machine = graph.end[graph.previous[node]] + (graph.gap[node] if setups else 0)
        graph.end[node] = earliest_start(graph.end[node - 1], by_machine) + graph.duration[node]
    for index in range(last_tail, -1, -1):
        node = graph.order[index]
        by_machine = graph.tail[graph.next[node]] + (graph.gap[graph.next[node]] if setups else 0)
        graph.tail[node] = max(graph.tail[node + 1], by_machine) + graph.duration[node]


@cython.final
cdef class Graph:
    """A schedule of a plain shop, with the head and tail of each operation."""

    def __init__(self, shop):
        self.shop = shop
        self.nodes = nodes = (np.arange(shop.operations) + shop.job + 1).astype(np.int32)
        self.has_setups = shop.has_setups
        self.first_source = shop.operations + shop.jobs + 1
        self.first_sink = self.first_source + shop.machines
        between = shop.first_operation + np.arange(shop.jobs + 1, dtype=np.int32)
        sources = slice(self.first_source, self.first_sink)
        sinks = slice(self.first_sink, None)

        def by_node(dtype, *parts):
            values = np.zeros(self.first_sink + shop.machines, dtype)
            for where, part in parts:
                values[where] = part
            return values

        opening, closing = shop.opening, shop.closing
        self.first_option = by_node(np.int32, (nodes, shop.first_option[: shop.operations]))
        self.last_option = by_node(np.int32, (nodes, shop.first_option[1:] - 1))
        self.option_machine, self.option_duration = shop.machine, shop.duration
        self.setups = shop.setup
        self.family = by_node(
            np.int32,
            (nodes, shop.family),
            (sources, opening.machine_family),
            (sinks, closing.machine_family),
        )
        self.released = between[: shop.jobs][opening.job_time > 0] + 1
        self.end = by_node(
            np.int64, (between[: shop.jobs], opening.job_time), (sources, opening.machine_time)
        )
        self.tail = by_node(
            np.int64, (between[1:], closing.job_time), (sinks, closing.machine_time)
        )
        self.option, self.machine = by_node(np.int32), by_node(np.int32)
        self.previous, self.next = by_node(np.int32), by_node(np.int32)
        self.duration, self.gap = by_node(np.int64), by_node(np.int64)
        self.rank = by_node(np.int32) - 1
        self.order, self.displaced = nodes.copy(), nodes.copy()
        self.marked = by_node(np.int32)

    def load(self, order, option):
        """Takes each machine's sequence from `order`, and starts everything as early as it can."""
        rank = np.full(len(self.nodes), -1)
        rank[order] = np.arange(len(order))
        if rank.min() < 0 or np.any((np.diff(rank) < 0) & (np.diff(self.shop.job) == 0)):
            raise ValueError("The order must list each operation after those before it in its job.")
        np.asarray(self.order)[:] = self.nodes[order]
        np.asarray(self.option)[self.nodes] = option
        with nogil:
            self.rebuild()

    def schedule(self):
        """Returns the current schedule."""
        return self.schedule_of(self.order, self.option, self.end)

    def schedule_of(self, order, option, end):
        """Returns the schedule that earlier copies of these three arrays describe."""
        operation = np.empty(self.first_source, np.int32)
        operation[self.nodes] = np.arange(len(self.nodes))
        option = np.asarray(option)[self.nodes]
        start = np.asarray(end)[self.nodes] - self.shop.duration[option]
        return Schedule(operation[order], option, start, np.asarray(end)[self.nodes])

    def tails(self):
        """Returns the longest path from each operation's start to the end of the schedule."""
        return np.asarray(self.tail)[self.nodes]

    cdef void rebuild(self) noexcept nogil:
        cdef int32_t index, machine, count = <int32_t>self.order.shape[0]
        cdef node_t node, sink
        for machine in range(self.first_sink - self.first_source):
            self.link(machine, self.first_source + machine, self.first_sink + machine)
        for index in range(count):
            node = self.order[index]
            machine = self.option_machine[self.option[node]]
            sink = self.first_sink + machine
            self.rank[node], self.machine[node] = index, machine
            self.duration[node] = self.option_duration[self.option[node]]
            self.link(machine, self.previous[sink], node)
            self.link(machine, node, sink)
        self.update(0, count - 1)

    cdef void apply(self, Move move) noexcept nogil:
        cdef node_t node = move.node, after = move.after, before = self.next[move.after]
        cdef node_t left = self.previous[node], right = self.next[node]
        cdef int32_t machine = self.option_machine[move.option]
        cdef int32_t low = self.rank[node], high = self.rank[node]
        self.link(self.machine[node], left, right)
        self.link(machine, after, node)
        self.link(machine, node, before)
        self.option[node], self.machine[node] = move.option, machine
        self.duration[node] = self.option_duration[move.option]
        if self.rank[after] > high:
            high = self.rank[after]
            self.reorder_forward(low, high)
        elif 0 <= self.rank[before] < low:
            low = self.rank[before]
            self.reorder_backward(low, high)
        self.update(low, high)

    cdef void link(self, int32_t machine, node_t first, node_t second) noexcept nogil:
        self.next[first], self.previous[second] = second, first
        self.gap[second] = self.setup(machine, first, second)

    cdef void reorder_forward(self, int32_t low, int32_t high) noexcept nogil:
        cdef int32_t index, follows, moved = 1, kept = low
        cdef node_t node = self.order[low]
        self.displaced[0], self.marked[node] = node, True
        for index in range(low + 1, high + 1):
            node = self.order[index]
            follows = self.marked[node - 1] | self.marked[self.previous[node]]
            # Written to both lists and kept in one, since this branch cannot be predicted.
            self.marked[node], self.displaced[moved] = follows, node
            self.order[kept], self.rank[node] = node, kept
            moved, kept = moved + follows, kept + 1 - follows
        for index in range(moved):
            node = self.displaced[index]
            self.order[kept + index], self.rank[node], self.marked[node] = node, kept + index, False

    cdef void reorder_backward(self, int32_t low, int32_t high) noexcept nogil:
        cdef int32_t index, leads, moved = 1, kept = high
        cdef node_t node = self.order[high]
        self.displaced[0], self.marked[node] = node, True
        for index in range(high - 1, low - 1, -1):
            node = self.order[index]
            leads = self.marked[node + 1] | self.marked[self.next[node]]
            self.marked[node], self.displaced[moved] = leads, node
            self.order[kept], self.rank[node] = node, kept
            moved, kept = moved + leads, kept - 1 + leads
        for index in range(moved):
            node = self.displaced[index]
            self.order[kept - index], self.rank[node], self.marked[node] = node, kept - index, False

    cdef void update(self, int32_t first_head, int32_t last_tail) noexcept nogil:
        cdef Py_ssize_t index, node
        cdef tick_t makespan = 0
        if self.has_setups:  # a constant argument lets the compiler drop the setups from the loops
            propagate(self, first_head, last_tail, True)
        else:
            propagate(self, first_head, last_tail, False)
        for index in range(self.first_source, self.first_sink):
            node = self.next[index]
            if node < self.first_source:
                makespan = max(makespan, self.end[index] + self.gap[node] + self.tail[node])
        for index in range(self.released.shape[0]):
            node = self.released[index]
            makespan = max(makespan, self.end[node - 1] + self.tail[node])
        self.makespan = makespan

    cdef void tidy(self) noexcept nogil:
        cdef int32_t index, place
        cdef node_t node
        for index in range(1, self.order.shape[0]):
            node, place = self.order[index], index
            while place > max(0, index - 64) and self.head(self.order[place - 1]) > self.head(node):
                self.order[place] = self.order[place - 1]
                place -= 1
            self.order[place] = node
        for index in range(self.order.shape[0]):
            self.rank[self.order[index]] = index
