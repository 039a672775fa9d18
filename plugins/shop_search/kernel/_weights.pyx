"""Operation weights. Their contract is in the .pxd."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from heurion.plugins.shop_search.kernel._outcome cimport OUTCOME_INPUTS, describe
from heurion.rules._evaluator cimport LANES

import numpy as np

cdef enum:  # the further inputs of the `weight_update` slot, in its order
    WEIGHT = OUTCOME_INPUTS
    T, SPAN, MOVED, CRITICAL, DURATION, HEAD, TAIL, MEAN_DURATION

cdef double LONG_AGO = -1e9


@cython.final
cdef class Weights:
    def __init__(self, Graph graph, rule):
        self.graph = graph
        self.rule = rule.evaluator()
        self.active = rule.program.outputs[0] != WEIGHT
        self.rule.fill(MEAN_DURATION, LANES, graph.shop.shortest.mean())
        self.job_length = round(graph.shop.operations / graph.shop.jobs)
        self.weight, self.span, self.moved_at = np.zeros((3, graph.first_source))
        self.weighted = np.zeros(graph.first_source, np.int32)

    cdef void reset(self) noexcept nogil:
        cdef node_t node
        for node in range(self.graph.first_source):
            self.weight[node], self.span[node], self.moved_at[node] = 0, self.job_length, LONG_AGO

    cdef void update(
        self, const node_t* nodes, int32_t count, node_t moved, int64_t iteration,
        const double* outcome,
    ) noexcept nogil:
        cdef int32_t lane, lanes
        cdef node_t node
        while count:
            lanes = min(count, <int32_t>LANES)
            describe(self.rule, lanes, outcome)
            for lane in range(lanes):
                node = nodes[lane]
                self.rule.registers[WEIGHT, lane] = self.weight[node]
                self.rule.registers[T, lane] = iteration - self.moved_at[node]
                self.rule.registers[SPAN, lane] = self.span[node]
                self.rule.registers[MOVED, lane] = node == moved
                self.rule.registers[CRITICAL, lane] = (
                    self.graph.head(node) + self.graph.tail[node] == self.graph.makespan
                )
                self.rule.registers[DURATION, lane] = self.graph.duration[node]
                self.rule.registers[HEAD, lane] = self.graph.head(node)
                self.rule.registers[TAIL, lane] = self.graph.tail[node] - self.graph.duration[node]
            self.rule.run(lanes)
            for lane in range(lanes):
                node = nodes[lane]
                self.weight[node] = self.rule.output(0, lane)
                self.moved_at[node] = iteration - self.rule.output(1, lane)
                self.span[node] = self.rule.output(2, lane)
            nodes, count = nodes + lanes, count - lanes

    cdef void update_all(
        self, node_t moved, int64_t iteration, const double* outcome
    ) noexcept nogil:
        cdef int32_t count = 0
        cdef node_t node
        for node in range(self.graph.first_source):
            self.weighted[count] = node
            count += node == moved or self.weight[node] > 0
        self.update(&self.weighted[0], count, moved, iteration, outcome)
