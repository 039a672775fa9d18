"""Algorithm 1 of the NS4S paper: one trajectory of weighted tabu search."""

cimport cython
from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport abs
from libc.string cimport memcpy

from heurion.solving._random cimport random_unit
from heurion.plugins.shop_search.kernel._graph cimport Graph, Move, node_t, tick_t
from heurion.plugins.shop_search.kernel._scan cimport LongestPathScan
from heurion.plugins.shop_search.kernel._outcome cimport (
    BEST_MAKESPAN, JOHNSON, MAKESPAN, OUTCOME_INPUTS, PASSED, PREVIOUS_MAKESPAN, PROGRESS, RANDOM,
    STAGNATION, describe,
)
from heurion.plugins.shop_search.kernel._tabu cimport TabuList
from heurion.plugins.shop_search.kernel._weights cimport Weights
from heurion.rules._evaluator cimport Evaluator

import numpy as np

from heurion.plugins.shop_search.starts.johnson import Johnson

cdef enum:  # the further inputs of the `tenure` slot, in its order
    PATH_LENGTH = OUTCOME_INPUTS
    JOBS, MACHINES, OPERATIONS, FLEXIBILITY, MEAN_DURATION

cdef enum:
    LONGEST_TENURE = 10000  # the slot's upper limit
    TIDY_EVERY = 256
    WORK_PER_SLICE = 4_000_000  # in nodes updated

# What a move's score counts for the time that it adds to the machines: for a typical change of
# duration, this part of a mean duration, and for a setup, this part of it.
cdef double DURATION_WEIGHT = 0.2, SETUP_WEIGHT = 0.5
cdef double WEIGHT_SPREAD = 2  # each walk multiplies or divides both by up to so much


@cython.final
cdef class Trajectory:
    """The `Walker` for the makespan of a plain shop."""

    cdef readonly Graph graph
    cdef readonly LongestPathScan scan
    cdef TabuList tabu
    cdef readonly Weights weights
    cdef Evaluator tenure
    cdef readonly int64_t iteration, last_tenure
    cdef public double progress  # of the whole search, for the rules
    cdef double duration_weight, setup_weight  # each walk draws the scan's weights around these
    cdef bint reads_johnson
    cdef double[::1] place  # of each operation's job in Johnson's order

    cdef readonly tick_t best_makespan
    cdef readonly int64_t stagnation
    cdef readonly bint stuck
    cdef node_t[::1] best_order
    cdef int32_t[::1] best_option
    cdef tick_t[::1] best_end

    def __init__(self, shop, rules, seed, load_weight=0):
        """With a `load_weight` of 0 it is the paper's search, which sees only the longest path."""
        self.graph = Graph(shop)
        self.tabu = TabuList(len(shop.machine))
        self.weights = Weights(self.graph, rules["weight_update"])
        self.scan = LongestPathScan(self.graph, self.tabu, self.weights, seed)
        if load_weight:
            self.scan.extend()
            # The weights are scaled so that a typical change costs a fixed part of a duration.
            excess = shop.duration - shop.shortest[shop.owner]
            if excess.any():
                ratio = shop.shortest.mean() / excess[excess > 0].mean()
                self.duration_weight = load_weight * DURATION_WEIGHT * ratio
            self.setup_weight = load_weight * SETUP_WEIGHT if shop.has_setups else 0
        self.tenure = rules["tenure"].evaluator()
        self.tenure.fill(JOBS, 1, shop.jobs)
        self.tenure.fill(MACHINES, 1, shop.machines)
        self.tenure.fill(OPERATIONS, 1, shop.operations)
        self.tenure.fill(FLEXIBILITY, 1, len(shop.machine) / <double>shop.operations)
        self.tenure.fill(MEAN_DURATION, 1, shop.shortest.mean())
        self.reads_johnson = self.tenure.reads[JOHNSON] or self.weights.rule.reads[JOHNSON]
        if self.reads_johnson:
            johnson, place = Johnson(shop), np.zeros(self.graph.first_source)
            place[self.graph.nodes] = johnson.flow * johnson.places()[shop.job]
            self.place = place
        self.best_order = np.array(self.graph.order)
        self.best_option = np.array(self.graph.option)
        self.best_end = np.array(self.graph.end)

    def start(self, order, option, worker=None):
        """Loads a schedule, and clears the weights and the tabu list (lines 1 and 2)."""
        self.graph.load(order, option)
        self.weights.reset()
        self.iteration += LONGEST_TENURE  # empties the tabu list
        if self.duration_weight or self.setup_weight:
            factor = WEIGHT_SPREAD ** (2 * random_unit(&self.scan.selector.random) - 1)
            self.scan.duration_weight = factor * self.duration_weight
            self.scan.setup_weight = factor * self.setup_weight
        self.stuck = False
        self.save_best()

    def advance(self, int64_t iterations, int64_t patience=INT64_MAX, tick_t target=0):
        """Makes moves for some milliseconds at most, and returns their number."""
        cdef int64_t made = 0
        self.scan.work = 0
        with nogil:
            while made < iterations and self.stagnation < patience and self.best_makespan > target:
                made += 1
                self.step()
                self.scan.work += self.graph.order.shape[0]
                if self.stuck or self.scan.work > WORK_PER_SLICE:
                    break
        return made

    @property
    def best_levels(self):
        """The best makespan, as the only level of the objective."""
        return (self.best_makespan,)

    def best(self):
        """Returns the best schedule since `start`."""
        return self.graph.schedule_of(self.best_order, self.best_option, self.best_end)

    cdef void step(self) noexcept nogil:
        """Chooses a move and makes it (lines 4 to 10)."""
        cdef double outcome[OUTCOME_INPUTS]
        self.iteration += 1
        self.stagnation += 1
        if self.iteration % TIDY_EVERY == 0:
            self.graph.tidy()
        self.stuck = not self.scan.choose(self.iteration, self.best_makespan)
        if self.stuck:
            return
        cdef int32_t option_left = self.graph.option[self.scan.move.node]
        outcome[PREVIOUS_MAKESPAN], outcome[BEST_MAKESPAN] = self.graph.makespan, self.best_makespan
        cdef node_t left = self.graph.previous[self.scan.move.node]
        self.graph.apply(self.scan.move)
        if self.scan.move.partner_option >= 0:
            self.move_partner(left)
        outcome[MAKESPAN], outcome[STAGNATION] = self.graph.makespan, self.stagnation
        outcome[PROGRESS], outcome[RANDOM] = self.progress, random_unit(&self.scan.selector.random)
        outcome[PASSED] = abs(self.scan.move.target - self.scan.move.origin)
        outcome[JOHNSON] = self.johnson_gain() if self.reads_johnson else 0
        self.forbid_return(option_left, outcome)
        if self.weights.active:
            self.update_weights(outcome)
        if self.graph.makespan < self.best_makespan:
            self.save_best()

    cdef void move_partner(self, node_t left) noexcept nogil:
        """Completes an exchange by filling the place after `left`, if that can close no cycle."""
        cdef node_t node = self.graph.next[self.scan.move.node], right = self.graph.next[left]
        if not (self.graph.may_reach(node + 1, left) or self.graph.may_reach(right, node - 1)):
            self.tabu.option_expiry[self.graph.option[node]] = self.iteration + 1 + self.last_tenure
            self.graph.apply(Move(node, self.scan.move.partner_option, left, 0, 0, -1))

    cdef double johnson_gain(self) noexcept nogil:
        """Returns the input `johnson` for the move just made."""
        cdef int32_t index, origin = self.scan.move.origin, target = self.scan.move.target
        cdef double gain = 0, own = self.place[self.scan.move.node]
        for index in range(min(origin, target), max(origin, target) + 1):
            gain += own - self.place[self.scan.path[index]]
        return gain * ((origin < target) - (target < origin))

    cdef void forbid_return(self, int32_t option_left, const double* outcome) noexcept nogil:
        """Forbids the machine that the operation left, or its order with the neighbour it left."""
        cdef int32_t origin = self.scan.move.origin, target = self.scan.move.target
        cdef node_t node = self.scan.move.node
        describe(self.tenure, 1, outcome)
        self.tenure.fill(PATH_LENGTH, 1, self.scan.critical.length)
        self.tenure.run(1)
        self.last_tenure = <int64_t>self.tenure.output(0, 0)
        cdef int64_t until = self.iteration + 1 + self.last_tenure
        if origin == target:
            self.tabu.option_expiry[option_left] = until
        elif origin < target:
            self.tabu.forbid(node, self.scan.path[origin + 1], until)
        else:
            self.tabu.forbid(self.scan.path[origin - 1], node, until)

    cdef void update_weights(self, const double* outcome) noexcept nogil:
        """Updates the weights of the reordered operations, or after a new best of all (line 7)."""
        cdef node_t moved = self.scan.move.node
        cdef int32_t first = min(self.scan.move.origin, self.scan.move.target)
        cdef int32_t count = <int32_t>outcome[PASSED] + 1
        cdef node_t* nodes = &self.scan.path[first] if count > 1 else &moved
        if self.graph.makespan < self.best_makespan:
            self.weights.update_all(moved, self.iteration, outcome)
        else:
            self.weights.update(nodes, count, moved, self.iteration, outcome)

    cdef void save_best(self) noexcept nogil:
        """Stores the current schedule as the best (line 9)."""
        cdef size_t nodes = self.graph.first_source
        self.best_makespan, self.stagnation = self.graph.makespan, 0
        memcpy(&self.best_order[0], &self.graph.order[0], self.best_order.shape[0] * sizeof(node_t))
        memcpy(&self.best_option[0], &self.graph.option[0], nodes * sizeof(int32_t))
        memcpy(&self.best_end[0], &self.graph.end[0], nodes * sizeof(tick_t))
