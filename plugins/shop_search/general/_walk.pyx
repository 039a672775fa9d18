"""One trajectory of tabu search on a shop of any kind.

Where the objective is a longest path, an iteration estimates all moves on a critical path from
heads and tails. Otherwise it samples moves on the critical paths of the jobs that are to blame, and
scores those in one pass.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t

from heurion.plugins.shop_search.general._focus cimport OVERRUN, Focus
from heurion.plugins.shop_search.general._lanes cimport LANES, Lanes
from heurion.plugins.shop_search.general._moves cimport BY_JOB, Moves, Step
from heurion.plugins.shop_search.general._network cimport MACHINE, WORKER, Move, Network, Node
from heurion.plugins.shop_search.kernel._selector cimport Selector, found, reset, wins
from heurion.plugins.shop_search.kernel._tabu cimport TabuList
from heurion.problems.shop._costs cimport (
    CHANGES, FLOW_TIME, LATE_JOBS, MAKESPAN, MAX_LATENESS, SETUP_TIME, TARDINESS, Costs,
)
from heurion.problems.shop._timing cimport tick_t
from heurion.solving._random cimport random_below, random_unit

import numpy as np

from heurion.problems.shop.model import Schedule

cdef enum:
    WORK_PER_SLICE = 3_000_000
    TIDY_EVERY = 64
    LONGEST_TENURE = 10_000
    MOST_DRAWS = 8  # of critical paths, to fill the lanes of one iteration

cdef enum:  # what an iteration has listed for an operation
    PATH = 1
    SWAP = 2
    ELSEWHERE = 4
    KINDS = 8

cdef double NO_CHANGE = 0.1  # less than a measure's unit, and more than later levels add


@cython.final
cdef class Walk:
    cdef Network network
    cdef Focus focus
    cdef Moves moves
    cdef Lanes lanes
    cdef TabuList tabu
    cdef Selector selector
    cdef Move chosen
    cdef bint is_flexible, has_longest_path
    cdef double tenure, inner_share, leap_share, guidance
    cdef public double onward  # the probability that an iteration works on a later level
    cdef int64_t[::1] listed  # by operation, the iteration times KINDS plus the kinds listed then
    cdef int64_t work

    cdef readonly double best_cost
    cdef readonly bint best_is_feasible
    cdef readonly int64_t stagnation
    cdef readonly bint stuck
    cdef int32_t[::1] best_order, best_option, best_worker
    cdef tick_t[::1] best_start, best_end
    cdef tick_t best_makespan, best_max_lateness

    def __init__(self, shop, Costs costs, aim, aim_weight, parameters, seed):
        self.network, self.tabu = Network(shop, costs), TabuList(shop.operations)
        self.focus = Focus(shop, self.network, seed)
        self.lanes = Lanes(self.network, aim, aim_weight)
        self.moves, self.selector.random = Moves(shop, self.network, self.tabu, seed + 1), seed + 2
        self.is_flexible = shop.flexible or max(map(len, shop.crews)) > 1
        is_steady = len(shop.calendars) == 1 and not len(self.network.pinned)
        self.has_longest_path = shop.objective.is_longest_path and is_steady
        self.tenure, self.inner_share = parameters.tenure, parameters.inner_share
        self.guidance = parameters.guidance * shop.jobs / shop.operations
        self.leap_share = parameters.leap_share
        self.moves.work_weight = parameters.work_weight
        self.listed = np.zeros(shop.operations, np.int64)
        self.best_order = np.zeros(shop.operations, np.int32)
        self.best_option, self.best_worker = np.zeros((2, shop.operations), np.int32)
        self.best_start, self.best_end = np.zeros((2, shop.operations), np.int64)

    def start(self, order, option, worker):
        """Begins a walk from a topological order, with these options and workers."""
        self.network.load(order, option, worker)
        self.moves.iteration += LONGEST_TENURE  # empties the tabu list
        self.stuck = False
        self.save_best()

    def advance(self, int64_t iterations, int64_t patience):
        """Makes up to so many moves, or a few milliseconds' worth, and returns their number."""
        cdef int64_t made = 0, until = self.work + WORK_PER_SLICE
        with nogil:
            while made < iterations and self.stagnation < patience and self.work < until:
                made += 1
                self.step()
                if self.stuck:
                    break
        return made

    def best(self):
        """Returns the best schedule since `start`."""
        order, option, worker = map(np.array, (self.best_order, self.best_option, self.best_worker))
        return Schedule(order, option, np.array(self.best_start), np.array(self.best_end), worker)

    @property
    def cost(self):
        """The cost of the current schedule."""
        return self.network.cost

    @property
    def last_score(self):
        """The score that the lanes gave the last move."""
        return self.selector.score

    cdef void step(self) noexcept nogil:
        self.moves.iteration += 1
        self.stagnation += 1
        if self.moves.iteration % TIDY_EVERY == 0:
            self.network.tidy()
        self.stuck = not self.focus.choose(self.onward)
        if self.stuck:
            return
        cdef bint by_estimate = self.has_longest_path and self.focus.level == 0
        if self.choose_by_estimate() if by_estimate else self.choose_by_lanes():
            self.forbid_return(&self.chosen)
            self.network.apply(&self.chosen)
            if self.network.cost < self.best_cost:
                self.save_best()
        self.work += self.moves.work + self.lanes.work + 10 * self.network.operations
        self.moves.work = self.lanes.work = 0

    cdef bint choose_by_estimate(self) noexcept nogil:
        """Chooses the move with the least overshoot on one critical path."""
        cdef int32_t turn, step
        self.focus.set_deadlines()
        self.network.update_latest(self.focus.deadline)
        self.moves.trace(self.focus.draw())
        self.moves.time_weight = self.network.costs.weights[self.focus.measure]
        if self.focus.measure == MAKESPAN:
            self.moves.aspiration = self.best_makespan - self.network.makespan
        else:
            self.moves.aspiration = self.best_max_lateness - self.network.max_lateness
        reset(&self.moves.selector)
        cdef int32_t first = random_below(&self.selector.random, self.moves.length)
        for turn in range(first, first + self.moves.length):
            step = turn % self.moves.length
            self.moves.scan(self.moves.path[step].op, step, False)
            if self.moves.work > WORK_PER_SLICE // 10:  # a very long path is only sampled
                break
        self.chosen = self.moves.best
        return found(&self.moves.selector)

    cdef bint choose_by_lanes(self) noexcept nogil:
        """Fills the lanes with moves that are not tabu, and chooses the best of them."""
        cdef int32_t draw, op, lane, measure = self.focus.measure
        cdef bint is_idle, by_path = measure != SETUP_TIME and measure != CHANGES
        if self.is_flexible or not by_path:
            self.focus.set_deadlines()
            self.network.update_latest(self.focus.deadline)
        self.weigh_time()
        self.moves.aspiration, self.lanes.count = -INFINITY, 0
        for draw in range(MOST_DRAWS if by_path else 2 * LANES):
            op = self.focus.draw()
            if self.lanes.count < LANES and self.claim(op, PATH):
                if by_path:
                    self.moves.trace(op)
                    self.list_path()
                else:
                    self.list_best_place(op, -1, False)
        reset(&self.selector)
        if self.lanes.count:
            self.lanes.score()
        # On a plateau some move always does no harm, so the walk would never leave it.
        cdef double least_change = 0
        if by_path and measure != OVERRUN and random_unit(&self.selector.random) < self.leap_share:
            least_change = NO_CHANGE * self.network.costs.weights[measure]
        for lane in range(self.lanes.count):
            is_idle = fabs(self.lanes.changes[lane]) < least_change
            if wins(&self.selector, self.lanes.scores[lane], is_idle):
                self.chosen = self.lanes.moves[lane]
        return found(&self.selector)

    cdef void weigh_time(self) noexcept nogil:
        """Sets what a tick costs in the estimates, and on plateaus in the lanes."""
        cdef int32_t measure = self.focus.measure
        cdef const double* weights = self.network.costs.weights
        cdef double per_tick = weights[LATE_JOBS] / self.focus.mean_duration
        self.moves.time_weight = per_tick + weights[TARDINESS] + weights[FLOW_TIME]
        self.moves.time_weight += weights[MAKESPAN] + weights[MAX_LATENESS]
        self.lanes.guidance = 0
        if measure == LATE_JOBS:
            self.lanes.guidance = self.guidance * per_tick
        elif measure == MAKESPAN or measure == MAX_LATENESS:
            self.lanes.guidance = weights[measure] / self.network.operations
        elif self.network.timing.has_calendars and (measure == TARDINESS or measure == FLOW_TIME):
            self.lanes.guidance = self.guidance * weights[measure]

    cdef void list_path(self) noexcept nogil:
        """Lists N7 moves and other options along the critical path, from a random step on."""
        cdef int32_t index, op, length = self.moves.length
        cdef int32_t at = random_below(&self.selector.random, length)
        cdef const Step* path = &self.moves.path[0]
        cdef bint is_inner
        for index in range(length):
            at = at + 1 if at + 1 < length else 0
            op, is_inner = path[at].op, path[at].last < at
            if path[at].link != BY_JOB:
                # Within a block, a swap can only gain by its setups.
                if not is_inner or path[at + 1].last > at or self.network.has_setups:
                    if self.claim(op, SWAP):
                        self.list_passing(op, path[at + 1].op)
                if path[at + 1].last <= at and (not is_inner or self.takes_inner()):
                    self.list_passing(op, path[path[at + 1].first].op)
            if at and path[at - 1].last < at - 1 and (not is_inner or self.takes_inner()):
                self.list_passing(op, path[path[at - 1].last].op)
            if self.is_flexible and self.claim(op, ELSEWHERE):
                self.list_best_place(op, at, True)
            if self.lanes.count == LANES:
                return

    cdef inline bint takes_inner(self) noexcept nogil:
        """Whether to try an inner operation of a block at one of its ends."""
        return random_unit(&self.selector.random) < self.inner_share

    cdef inline bint claim(self, int32_t op, int kind) noexcept nogil:
        """Whether this kind of move is still to be listed for the operation, which it now is."""
        self.listed[op] = max(self.listed[op], self.moves.iteration * KINDS)
        if self.listed[op] & kind:
            return False
        self.listed[op] |= kind
        return True

    cdef inline void list_passing(self, int32_t op, int32_t other) noexcept nogil:
        """Lists the move that takes `op` just past `other`."""
        if self.lanes.count < LANES:
            self.lanes.count += self.moves.pass_over(&self.lanes.moves[self.lanes.count], op, other)

    cdef void list_best_place(self, int32_t op, int32_t step, bint elsewhere) noexcept nogil:
        """Lists the move with the best estimate for one operation."""
        if self.lanes.count < LANES:
            reset(&self.moves.selector)
            self.moves.scan(op, step, elsewhere)
            if self.moves.selector.ties:
                self.lanes.moves[self.lanes.count] = self.moves.best
                self.lanes.count += 1

    cdef void forbid_return(self, const Move* move) noexcept nogil:
        """Forbids the resources that the operation leaves, or its old order with a neighbour."""
        cdef const Node* nodes = &self.network.nodes[0]
        cdef const Node* node = &nodes[move.op]
        cdef int32_t side
        cdef int32_t resource[2]
        cdef int64_t now = self.moves.iteration + 1
        cdef int64_t tenure = <int64_t>(self.tenure * (0.5 + random_unit(&self.selector.random)))
        resource[MACHINE] = self.network.machine_node(move.option)
        resource[WORKER] = self.network.worker_node(move.worker)
        for side in range(2):
            if resource[side] != node.resource[side]:
                self.tabu.forbid(move.op, node.resource[side], now + tenure)
                # For a while it keeps its new ones, or it would wander among equal machines.
                self.tabu.option_expiry[move.op] = now + tenure // 2
            elif nodes[move.previous[side]].rank > node.rank:
                self.tabu.forbid(move.op, node.next[side], now + tenure)
            elif move.previous[side] != node.previous[side]:
                self.tabu.forbid(node.previous[side], move.op, now + tenure)

    cdef void save_best(self) noexcept nogil:
        """Stores the current schedule as the best."""
        cdef int32_t op
        cdef const Node* node
        self.best_cost, self.stagnation = self.network.cost, 0
        self.best_is_feasible = not self.network.overrun
        self.best_makespan = self.network.makespan
        self.best_max_lateness = self.network.max_lateness
        self.best_order[:] = self.network.order
        for op in range(self.network.operations):
            node = &self.network.nodes[op]
            self.best_option[op], self.best_worker[op] = node.option, node.worker
            self.best_start[op], self.best_end[op] = node.start, node.end[MACHINE]
