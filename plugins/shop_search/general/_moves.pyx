"""The moves on a critical path. Its contract is in the .pxd."""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t

from heurion.plugins.shop_search.general._network cimport MACHINE, WORKER, Node
from heurion.plugins.shop_search.kernel._selector cimport wins
from heurion.problems.shop._timing cimport NEVER, NONE, Span, earliest_start
from heurion.solving._random cimport random_below

import numpy as np

cdef enum:
    REACH = 24  # the most nodes that lifting an operation eases in each direction

cdef double TIE_BREAK = 0.001  # the weight of a move's own overshoot, where another path is longer


@cython.final
cdef class Moves:
    def __init__(self, shop, Network network, TabuList tabu, seed):
        self.network, self.tabu, self.selector.random = network, tabu, seed
        self.option_crew = shop.crew
        self.first_member, self.member = shop.crew_members
        self.path = np.zeros(shop.operations, "i4, i4, i4, i4")
        self.relief, self.grace = np.zeros((2, network.nobody + 1), np.int64)
        self.eased = np.zeros(4 * REACH, np.int32)
        resources = np.arange(shop.operations, network.nobody + 1)
        openings = np.zeros(len(resources), np.dtype("i8, i8, i4", align=True))
        openings["f2"] = resources  # each search for a place begins at the resource's own node
        self.openings = openings

    cdef void trace(self, int32_t op) noexcept nogil:
        cdef const Node* nodes = &self.network.nodes[0]
        cdef const Node* node
        cdef int32_t arc, other, cause, link, ties, index
        self.length = 0
        while op != NONE:
            node, cause, link, ties = &nodes[op], NONE, BY_JOB, 0
            if node.job_ready == node.ready:
                for arc in range(self.network.first_arc(op), self.network.first_arc(op + 1)):
                    other = self.network.predecessors.operation[arc]
                    if nodes[other].end[MACHINE] + self.network.predecessors.lag[arc] == node.ready:
                        ties += 1
                        if ties == 1 or not random_below(&self.selector.random, ties):
                            cause = other
            other = node.previous[MACHINE]
            if nodes[other].rank >= 0 and node.ready == self.network.set_up(
                node.resource[MACHINE], nodes[other].end[MACHINE], node.setup
            ):
                ties += 1
                if ties == 1 or not random_below(&self.selector.random, ties):
                    cause, link = other, MACHINE
            other = node.previous[WORKER]
            if nodes[other].rank >= 0 and node.ready == nodes[other].end[WORKER]:
                ties += 1
                if ties == 1 or not random_below(&self.selector.random, ties):
                    cause, link = other, WORKER
            if link != BY_JOB and node.job_ready == node.ready and follows(self.network, op, cause):
                link = BY_JOB
            self.path[self.length] = Step(op, link, self.length, self.length)
            self.length += 1
            op = cause
        # Inside a block, both links of a step are the same. Its ends keep themselves as `first`
        # and `last`, since they can belong to two blocks.
        for index in range(1, self.length):
            if self.path[index].link == self.path[index - 1].link != BY_JOB:
                self.path[index].last = self.path[index - 1].last
        for index in range(self.length - 2, 0, -1):
            if self.path[index].last < index:
                self.path[index].first = max(self.path[index + 1].first, index + 1)
        self.work += 8 * self.length

    cdef void scan(self, int32_t op, int32_t step, bint elsewhere) noexcept nogil:
        cdef const Node* node = &self.network.nodes[op]
        cdef int32_t option, crew, index
        cdef tick_t duration, attended
        cdef const Opening* opening
        cdef double penalty
        cdef Move move
        cdef bint only_by_job = step >= 0 and self.path[step].link == BY_JOB and (
            step == 0 or self.path[step - 1].link == BY_JOB
        )
        cdef bint is_rigid = (
            self.network.first_option[op + 1] == self.network.first_option[op] + 1
            and self.first_member[self.option_crew[node.option] + 1]
            <= self.first_member[self.option_crew[node.option]] + 1
        )
        if is_rigid and (elsewhere or only_by_job):
            return
        move.op = op
        self.lift(op)
        if step < 0:  # it has no path to shorten, so any place that does no harm is as good
            self.remaining = 0
        for option in range(self.network.first_option[op], self.network.first_option[op + 1]):
            duration, crew = self.network.timing.duration[option], self.option_crew[option]
            self.work += 3
            if only_by_job and duration >= node.duration and not self.network.timing.has_calendars:
                continue
            penalty = self.work_weight * (duration - node.duration)
            if hopeless(self, node.job_ready + duration - node.job_limit, penalty):
                continue
            opening = self.opening(op, self.network.machine_node(option), MACHINE)
            if hopeless(self, opening.least_overshoot + duration, penalty):
                continue
            move.option = option
            for index in range(self.first_member[crew], self.first_member[crew + 1] + (crew == 0)):
                move.worker = self.member[index] if crew else NONE
                if elsewhere and option == node.option and move.worker == node.worker:
                    continue
                opening = self.opening(op, self.network.worker_node(move.worker), WORKER)
                attended = duration - self.network.timing.unattended[option]
                if not hopeless(self, opening.least_overshoot + attended, penalty):
                    self.scan_places(&move, step)
        self.network.relink(op)
        for index in range(self.eased_count):
            self.relief[self.eased[index]] = self.grace[self.eased[index]] = 0

    cdef void lift(self, int32_t op) noexcept nogil:
        cdef const Node* nodes = &self.network.nodes[0]
        cdef const Node* node = &nodes[op]
        cdef const Node* other
        cdef int32_t side, neighbor, at, count
        cdef tick_t ready, limit, gain
        self.network.unlink(op)
        self.visit += 1
        self.eased_count, self.remaining = 0, -NEVER
        for side in range(2):
            self.tabu_before[side], self.tabu_after[side] = -1, INT32_MAX
            neighbor, at, count = node.previous[side], node.next[side], 0
            while nodes[at].rank >= 0 and count < REACH:
                other = &nodes[at]
                ready = nodes[neighbor].end[side] - self.relief[neighbor]
                if side == MACHINE:
                    ready += self.network.setup(node.resource[MACHINE], neighbor, at)
                neighbor = other.previous[1 - side]
                ready = max(ready, other.job_ready)
                ready = max(ready, nodes[neighbor].end[1 - side] - self.relief[neighbor])
                gain = other.end[MACHINE]
                gain -= self.network.timing.span(other.option, other.worker, ready).end
                self.remaining = max(self.remaining, other.start - gain - other.latest)
                if self.tabu_after[side] == INT32_MAX and self.tabu.forbids(at, op, self.iteration):
                    self.tabu_after[side] = other.rank
                if gain <= 0 or other.start >= node.job_limit:
                    break
                self.relief[at], self.eased[self.eased_count] = max(gain, self.relief[at]), at
                self.eased_count += 1
                neighbor, at, count = at, other.next[side], count + 1

            neighbor, at, count = node.next[side], node.previous[side], 0
            while nodes[at].rank >= 0 and count < REACH:
                other = &nodes[at]
                limit = nodes[neighbor].latest + self.grace[neighbor]
                if side == MACHINE:
                    limit -= self.network.setup(node.resource[MACHINE], at, neighbor)
                neighbor = other.next[1 - side]
                limit = min(limit, other.job_limit)
                limit = min(limit, nodes[neighbor].latest + self.grace[neighbor])
                gain = limit - other.limit
                self.remaining = max(self.remaining, other.start - gain - other.latest)
                if self.tabu_before[side] < 0 and self.tabu.forbids(op, at, self.iteration):
                    self.tabu_before[side] = other.rank
                if gain <= 0 or other.end[side] <= node.job_ready:
                    break
                self.grace[at], self.eased[self.eased_count] = max(gain, self.grace[at]), at
                self.eased_count += 1
                neighbor, at, count = at, other.previous[side], count + 1
        self.work += 30 + 8 * self.eased_count

    cdef const Opening* opening(self, int32_t op, int32_t resource, int side) noexcept nogil:
        cdef Opening* opening = &self.openings[resource - self.network.operations]
        if opening.visit == self.visit:
            return opening
        cdef const Node* nodes = &self.network.nodes[0]
        cdef tick_t ready = nodes[op].job_ready, limit = nodes[op].job_limit, free, latest
        cdef int32_t after, at = opening.first
        if at == op or (nodes[at].rank >= 0 and nodes[at].resource[side] != resource):
            at = resource
        while nodes[at].rank >= 0 and nodes[at].end[side] - self.relief[at] > ready:
            at = nodes[at].previous[side]
        after = nodes[at].next[side]
        while nodes[after].rank >= 0 and nodes[after].end[side] - self.relief[after] <= ready:
            at, after = after, nodes[after].next[side]
            self.work += 2
        opening.visit, opening.first, opening.least_overshoot = self.visit, at, 4 * NEVER
        while True:
            free = max(ready, nodes[at].end[side] - self.relief[at])
            latest = nodes[after].latest + self.grace[after]
            opening.least_overshoot = min(opening.least_overshoot, free - min(limit, latest))
            self.work += 4
            if latest >= limit:
                return opening
            at, after = after, nodes[after].next[side]

    cdef void scan_places(self, Move* move, int32_t step) noexcept nogil:
        cdef const Node* nodes = &self.network.nodes[0]
        cdef const Node* node = &nodes[move.op]
        cdef int32_t side
        cdef int32_t resource[2]
        cdef tick_t overshoot
        cdef tick_t free[2]
        cdef tick_t latest[2]
        cdef double score, penalty
        cdef bint tabu, is_tabu_choice = False
        resource[MACHINE] = self.network.machine_node(move.option)
        resource[WORKER] = self.network.worker_node(move.worker)
        penalty = self.work_weight * (self.network.timing.duration[move.option] - node.duration)
        for side in range(2):
            move.previous[side] = self.opening(move.op, resource[side], side).first
            move.next[side] = nodes[move.previous[side]].next[side]
            if resource[side] != node.resource[side]:
                is_tabu_choice |= self.tabu.forbids(move.op, resource[side], self.iteration)
                is_tabu_choice |= self.tabu.option_expiry[move.op] > self.iteration
        while True:
            self.work += 12
            for side in range(2):
                free[side] = nodes[move.previous[side]].end[side] - self.relief[move.previous[side]]
            move.end = end_after(self.network, move, free)
            if not self.network.has_setups and hopeless(self, move.end - node.job_limit, penalty):
                return
            for side in range(2):
                latest[side] = nodes[move.next[side]].latest + self.grace[move.next[side]]
            latest[MACHINE] -= self.network.setup(resource[MACHINE], move.op, move.next[MACHINE])
            latest[WORKER] += self.network.timing.unattended[move.option]
            overshoot = move.end - min(node.job_limit, latest[MACHINE], latest[WORKER])
            move.side_costs = self.network.side_costs_of(move)
            score = score_of(self, overshoot, penalty) + move.side_costs
            if score <= self.selector.score and not self.keeps_path(move, step):
                if self.network.is_acyclic(move):
                    tabu = is_tabu_choice
                    for side in range(2):
                        if resource[side] == node.resource[side]:
                            tabu |= nodes[move.previous[side]].rank >= self.tabu_after[side]
                            tabu |= 0 <= nodes[move.next[side]].rank <= self.tabu_before[side]
                    tabu &= max(overshoot, self.remaining) >= self.aspiration
                    if wins(&self.selector, score, tabu):
                        self.best = move[0]

            # Only passing the successor that must start first can lower the overshoot.
            side = MACHINE if latest[MACHINE] <= latest[WORKER] else WORKER
            if nodes[move.next[side]].rank < 0 or (
                latest[side] >= node.job_limit and not self.network.has_side_costs
            ) or nodes[move.previous[side]].start > node.job_limit:
                return
            if move.next[1 - side] == move.next[side]:
                step_past(move, nodes, 1 - side)
            step_past(move, nodes, side)

    cdef bint keeps_path(self, const Move* move, int32_t step) noexcept nogil:
        cdef const Node* nodes = &self.network.nodes[0]
        cdef const Node* node = &nodes[move.op]
        cdef bint stays = move.previous[MACHINE] == node.previous[MACHINE]
        if stays and move.previous[WORKER] == node.previous[WORKER] and move.option == node.option:
            return True
        if step < 0 or move.end < node.end[MACHINE] and self.network.timing.has_calendars:
            return False
        if self.network.timing.duration[move.option] < node.duration:
            return False
        if self.network.has_setups and not stays and node.family:
            return False
        cdef int32_t link = self.path[step].link, anchor
        if link != BY_JOB:
            anchor = self.path[max(self.path[step].first, step + 1)].op
            if not is_on(nodes, move.previous[link], node.resource[link], link):
                return False
            if nodes[move.previous[link]].rank < nodes[anchor].rank:
                return False
        link = self.path[step - 1].link if step else BY_JOB
        if link != BY_JOB:
            anchor = self.path[min(self.path[step].last, step - 1)].op
            if not is_on(nodes, move.next[link], node.resource[link], link):
                return False
            if nodes[move.next[link]].rank > nodes[anchor].rank:
                return False
        return True

    cdef bint pass_over(self, Move* move, int32_t op, int32_t other) noexcept nogil:
        cdef const Node* nodes = &self.network.nodes[0]
        cdef const Node* node = &nodes[op]
        cdef int32_t side, at, cut = nodes[other].rank
        cdef const Node* passed
        cdef tick_t ready
        cdef int32_t before[2]
        cdef tick_t free[2]
        cdef tick_t its_free[2]
        cdef Span span
        move.op, move.option, move.worker = op, node.option, node.worker
        for side in range(2):
            move.previous[side], move.next[side] = node.previous[side], node.next[side]
        if cut < node.rank:
            for side in range(2):
                while nodes[move.previous[side]].rank >= cut:
                    at = move.previous[side]
                    if self.tabu.forbids(op, at, self.iteration):
                        return False
                    move.previous[side], move.next[side] = nodes[at].previous[side], at
        for side in range(2):
            free[side] = nodes[move.previous[side]].end[side]
        while cut > node.rank:
            # Times the operations that it passes, which now follow its old predecessors.
            side = MACHINE if comes_first(nodes, move.next[MACHINE], move.next[WORKER]) else WORKER
            at = move.next[side]
            if not 0 <= nodes[at].rank <= cut:
                break
            if self.tabu.forbids(at, op, self.iteration):
                return False
            passed = &nodes[at]
            for side in range(2):
                if move.next[side] == at:
                    before[side], its_free[side] = move.previous[side], free[side]
                else:
                    before[side] = passed.previous[side]
                    its_free[side] = nodes[before[side]].end[side]
            ready = earliest_start(
                max(passed.job_ready, its_free[WORKER]),
                self.network.set_up_for(
                    passed.resource[MACHINE], its_free[MACHINE], before[MACHINE], at
                ),
            )
            span = self.network.timing.span(passed.option, passed.worker, ready)
            for side in range(2):
                if move.next[side] == at:
                    free[side] = span.worker_end if side == WORKER else span.end
                    step_past(move, nodes, side)
            self.work += 10
        move.end = end_after(self.network, move, free)
        move.side_costs = self.network.side_costs_of(move)
        self.work += 40
        return self.network.is_acyclic(move)


cdef inline tick_t end_after(Network network, const Move* move, const tick_t* free) noexcept nogil:
    """When the moved operation ends, if its new predecessors free its resources at these times."""
    cdef tick_t set_up = network.set_up_for(
        network.machine_node(move.option), free[MACHINE], move.previous[MACHINE], move.op
    )
    cdef tick_t ready = earliest_start(max(network.nodes[move.op].job_ready, free[WORKER]), set_up)
    return network.timing.span(move.option, move.worker, ready).end


cdef inline bint comes_first(const Node* nodes, int32_t one, int32_t other) noexcept nogil:
    """Whether a node is no later in the order than another. The end of a sequence comes last."""
    return nodes[other].rank < 0 or 0 <= nodes[one].rank <= nodes[other].rank


cdef inline double score_of(Moves moves, tick_t overshoot, double penalty) noexcept nogil:
    """The score of a move with this overshoot, before side costs."""
    return moves.time_weight * (max(overshoot, moves.remaining) + TIE_BREAK * overshoot + penalty)


cdef inline bint hopeless(Moves moves, tick_t overshoot, double penalty) noexcept nogil:
    """Whether no move with at least this overshoot can be chosen."""
    if moves.network.has_side_costs:
        return False
    return score_of(moves, overshoot, penalty) > moves.selector.score


cdef inline void step_past(Move* move, const Node* nodes, int side) noexcept nogil:
    """Takes the move's place one further along a resource."""
    move.previous[side] = move.next[side]
    move.next[side] = nodes[move.next[side]].next[side]


cdef inline bint is_on(const Node* nodes, int32_t at, int32_t resource, int side) noexcept nogil:
    """Whether a node is an operation on this resource."""
    return nodes[at].rank >= 0 and nodes[at].resource[side] == resource


cdef inline bint follows(Network network, int32_t op, int32_t other) noexcept nogil:
    """Whether `other` is a predecessor of `op`."""
    cdef int32_t arc
    for arc in range(network.first_arc(op), network.first_arc(op + 1)):
        if network.predecessors.operation[arc] == other:
            return True
    return False
