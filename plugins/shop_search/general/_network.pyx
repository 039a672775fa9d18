"""The graph of a schedule of any shop. Its contract is in the .pxd."""

cimport cython
from libc.stdint cimport int32_t

from heurion.problems.shop._costs cimport CHANGES, SETUP_TIME
from heurion.problems.shop._timing cimport NEVER, Span, earliest_start

import numpy as np

from heurion.problems.shop.arrays import indices, offsets

cdef enum:
    STALE = -1  # a `ready` that no update gives, so that the next one times the operation anew
    TIDY_REACH = 64  # the most places that `tidy` moves an operation

cdef tick_t NO_LIMIT = 4 * NEVER

NODE = np.dtype(
    [("start", "i8"), ("end", "i8", 2)]
    + [
        (name, "i8")
        for name in "job_ready ready setup duration earliest lag job_limit limit latest".split()
    ]
    + [(name, "i4", 2) for name in ("previous", "next", "resource")]
    + [(name, "i4") for name in "predecessor other_predecessors option worker family rank".split()]
)


@cython.final
cdef class Network:
    def __init__(self, shop, Costs costs):
        self.shop, self.timing, self.costs = shop, Timing(shop), costs
        arcs, opening, count = shop.precedence, shop.opening, shop.operations
        self.predecessors, self.successors = Arcs(arcs.predecessors), Arcs(arcs.successors)
        self.operations, self.machines = count, shop.machines
        self.nobody = count + shop.machines + shop.workers
        self.has_setups = shop.has_setups
        self.has_side_costs = costs.weights[SETUP_TIME] or costs.weights[CHANGES]
        self.first_option, self.option_machine = shop.first_option, shop.machine
        self.job, self.pin, self.setups = shop.job, shop.pin, shop.setup
        self.pinned = indices(np.flatnonzero(shop.pin != NONE))
        is_final = np.ones(count, bool)
        is_final[arcs.earlier[shop.job[arcs.earlier] == shop.job[arcs.later]]] = False
        self.finals = indices(np.flatnonzero(is_final))
        self.first_final = offsets(np.bincount(shop.job[is_final]))

        nodes = np.zeros(self.nobody + 1, NODE)
        nodes["end"][count:] = np.hstack([opening.machine_time, opening.worker_time, 0])[:, None]
        nodes["family"][: count + shop.machines] = np.append(shop.family, opening.machine_family)
        nodes["earliest"][:count], nodes["rank"] = shop.earliest, -1
        nodes["latest"], nodes["limit"], nodes["predecessor"] = NO_LIMIT, STALE, self.nobody
        first, counts = arcs.predecessors.first, np.diff(arcs.predecessors.first)
        led = np.flatnonzero(counts)
        nodes["predecessor"][led] = arcs.predecessors.operation[first[led]]
        nodes["lag"][led] = arcs.predecessors.lag[first[led]]
        nodes["other_predecessors"][led] = counts[led] - 1
        self.nodes = nodes
        self.order, self.displaced = np.zeros(count, np.int32), np.zeros(count + 1, np.int32)
        self.last_of_job = np.zeros(shop.jobs, np.int32)
        self.marked = np.zeros(self.nobody + 1, np.uint8)

    def load(self, const int32_t[::1] order, const int32_t[::1] option, const int32_t[::1] worker):
        """Takes each sequence from a topological order, and starts all as early as can be."""
        cdef int32_t index, side, op
        cdef Node* node
        cdef bint ordered = True
        with nogil:
            for index in range(self.operations, self.nobody + 1):
                for side in range(2):
                    self.nodes[index].previous[side] = self.nodes[index].next[side] = index
            self.side_costs = 0
            for index in range(self.operations):
                op = self.order[index] = order[index]
                node = &self.nodes[op]
                self.assign(op, option[op], worker[op])
                node.rank = index
                for side in range(2):
                    node.next[side] = node.resource[side]
                    node.previous[side] = self.nodes[node.resource[side]].previous[side]
                self.relink(op)
                renew_setup(self, op)
                self.side_costs += self.place_cost(
                    op, node.option, node.worker, node.previous[MACHINE], node.next[MACHINE]
                )
            for op in range(self.operations):
                for index in range(self.first_arc(op), self.first_arc(op + 1)):
                    node = &self.nodes[self.predecessors.operation[index]]
                    ordered &= node.rank < self.nodes[op].rank
            self.update(0)
        if not ordered:
            raise ValueError("the order puts an operation ahead of its predecessor")

    cdef void apply(self, const Move* move) noexcept nogil:
        cdef int32_t side, op = move.op
        cdef Node* node = &self.nodes[op]
        cdef int32_t left_behind = node.next[MACHINE]
        self.side_costs += move.side_costs
        self.unlink(op)
        self.assign(op, move.option, move.worker)
        for side in range(2):
            node.previous[side], node.next[side] = move.previous[side], move.next[side]
        self.relink(op)
        if self.has_setups:
            renew_setup(self, op)
            renew_setup(self, left_behind)
            renew_setup(self, node.next[MACHINE])
        self.update(self.reorder(op))

    cdef void unlink(self, int32_t op) noexcept nogil:
        cdef const Node* node = &self.nodes[op]
        cdef int side
        for side in range(2):
            if node.resource[side] != self.nobody:
                self.nodes[node.previous[side]].next[side] = node.next[side]
                self.nodes[node.next[side]].previous[side] = node.previous[side]

    cdef void relink(self, int32_t op) noexcept nogil:
        cdef const Node* node = &self.nodes[op]
        cdef int side
        for side in range(2):
            if node.resource[side] != self.nobody:
                self.nodes[node.previous[side]].next[side] = op
                self.nodes[node.next[side]].previous[side] = op

    cdef void assign(self, int32_t op, int32_t option, int32_t worker) noexcept nogil:
        cdef Node* node = &self.nodes[op]
        node.option, node.worker, node.duration = option, worker, self.timing.duration[option]
        node.resource[MACHINE] = self.machine_node(option)
        node.resource[WORKER] = self.worker_node(worker)
        node.ready, node.limit = STALE, 2 * NO_LIMIT

    cdef int32_t reorder(self, int32_t op) noexcept nogil:
        # Between the operation's old place and its new neighbours, it goes after all that does not
        # follow it, and before all that does.
        cdef int32_t index, side, arc, other, kept, moved = 1
        cdef int32_t low = self.nodes[op].rank, high = low
        cdef const Node* node = &self.nodes[op]
        cdef bint follows
        for side in range(2):
            high = max(high, self.nodes[node.previous[side]].rank)
            if node.next[side] < self.operations:
                low = min(low, self.nodes[node.next[side]].rank)
        self.displaced[0], self.marked[op], kept = op, True, low
        for index in range(low, high + 1):
            other = self.order[index]
            if other == op:
                continue
            node = &self.nodes[other]
            follows = (
                self.marked[node.predecessor]
                | self.marked[node.previous[MACHINE]]
                | self.marked[node.previous[WORKER]]
            )
            if node.other_predecessors:
                for arc in range(self.first_arc(other), self.first_arc(other + 1)):
                    follows |= self.marked[self.predecessors.operation[arc]]
            # Written to both lists and kept in one, since this branch cannot be predicted.
            self.marked[other], self.displaced[moved] = follows, other
            self.order[kept], self.nodes[other].rank = other, kept
            moved, kept = moved + follows, kept + 1 - follows
        for index in range(moved):
            other = self.order[kept + index] = self.displaced[index]
            self.nodes[other].rank, self.marked[other] = kept + index, False
        return low

    cdef void update(self, int32_t first_rank) noexcept nogil:
        cdef int32_t index, arc, op, job, last
        cdef tick_t ready, end
        cdef Node* node
        cdef Span span
        for index in range(first_rank, self.operations):
            op = self.order[index]
            node = &self.nodes[op]
            ready = max(node.earliest, self.nodes[node.predecessor].end[MACHINE] + node.lag)
            if node.other_predecessors:
                for arc in range(self.first_arc(op) + 1, self.first_arc(op + 1)):
                    end = self.nodes[self.predecessors.operation[arc]].end[MACHINE]
                    ready = max(ready, end + self.predecessors.lag[arc])
            node.job_ready = ready
            end = self.nodes[node.previous[MACHINE]].end[MACHINE]
            ready = earliest_start(ready, self.set_up(node.resource[MACHINE], end, node.setup))
            ready = max(ready, self.nodes[node.previous[WORKER]].end[WORKER])
            if not self.timing.has_calendars or ready != node.ready:
                span, node.ready = self.timing.span(node.option, node.worker, ready), ready
                node.start = span.start
                node.end[MACHINE], node.end[WORKER] = span.end, span.worker_end

        self.knows_latest, self.overrun = False, 0
        self.makespan, self.max_lateness, self.cost = 0, -NEVER, self.side_costs
        for job in range(self.last_of_job.shape[0]):
            last = self.finals[self.first_final[job]]
            for index in range(self.first_final[job] + 1, self.first_final[job + 1]):
                if self.nodes[self.finals[index]].end[MACHINE] > self.nodes[last].end[MACHINE]:
                    last = self.finals[index]
            self.last_of_job[job], end = last, self.nodes[last].end[MACHINE]
            self.makespan = max(self.makespan, end)
            self.max_lateness = max(self.max_lateness, end - self.costs.due[job])
            self.cost += self.costs.of_job(job, end)
            self.overrun += end if end >= NEVER else 0
        for index in range(self.pinned.shape[0]):
            op = self.pinned[index]
            self.overrun += self.nodes[op].start - self.pin[op]
        self.cost += self.costs.of_peaks(self.makespan, self.max_lateness)
        self.cost += self.costs.penalty * self.overrun

    cdef void update_latest(self, const tick_t[::1] deadline) noexcept nogil:
        cdef int32_t index, arc, op
        cdef tick_t limit
        cdef Node* node
        cdef const Node* onward
        for index in range(self.operations - 1, -1, -1):
            op = self.order[index]
            node = &self.nodes[op]
            limit = deadline[self.job[op]]
            if self.pin[op] != NONE:
                limit = min(limit, node.end[MACHINE])
            for arc in range(self.successors.first[op], self.successors.first[op + 1]):
                onward = &self.nodes[self.successors.operation[arc]]
                limit = min(limit, onward.latest - self.successors.lag[arc])
            node.job_limit = limit
            onward = &self.nodes[node.next[MACHINE]]
            limit = min(limit, onward.latest - onward.setup)
            onward = &self.nodes[node.next[WORKER]]
            limit = min(limit, onward.latest + self.timing.unattended[node.option])
            if not self.timing.has_calendars or limit != node.limit:
                node.limit = limit
                node.latest = self.timing.latest_start(node.option, node.worker, limit)
        self.knows_latest = True

    cdef bint is_acyclic(self, const Move* move) noexcept nogil:
        # A cycle would lead from one of the operation's new successors to a new predecessor.
        cdef int32_t side, arc, op = move.op
        for side in range(2):
            if self.may_reach(move.next[side], move.previous[1 - side]):
                return False
            for arc in range(self.successors.first[op], self.successors.first[op + 1]):
                if self.may_reach(self.successors.operation[arc], move.previous[side]):
                    return False
            for arc in range(self.first_arc(op), self.first_arc(op + 1)):
                if self.may_reach(move.next[side], self.predecessors.operation[arc]):
                    return False
        return True

    cdef void tidy(self) noexcept nogil:
        cdef int32_t index, place, op
        for index in range(1, self.operations):
            op, place = self.order[index], index
            while (
                place > max(0, index - TIDY_REACH)
                and self.nodes[self.order[place - 1]].start > self.nodes[op].start
            ):
                self.order[place] = self.order[place - 1]
                place -= 1
            self.order[place] = op
        for index in range(self.operations):
            self.nodes[self.order[index]].rank = index


cdef inline void renew_setup(Network network, int32_t at) noexcept nogil:
    """Looks up the setup before a node, whose machine predecessor has changed."""
    cdef Node* node = &network.nodes[at]
    node.setup = network.setup(node.resource[MACHINE], node.previous[MACHINE], at)
