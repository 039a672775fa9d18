"""Kernels behind the binary interface of decoders: the dispatcher, and the timetable."""

cimport cython
from libc.math cimport NAN
from libc.stdint cimport int32_t

from heurion.abi cimport export_decoder
from heurion.problems.shop._precedence cimport Arcs
from heurion.problems.shop._timetable cimport Timetable
from heurion.problems.shop._timing cimport NONE
from heurion.problems.shop.dispatching._dispatcher cimport Dispatcher
from heurion.solving._heaps cimport Heaps

import numpy as np


@cython.final
cdef class DispatchKernel:
    """Adds the keys to the dispatcher's scores, and returns the makespan."""

    cdef Dispatcher dispatcher
    cdef double scale, option_scale

    def __init__(self, Dispatcher dispatcher, double scale, double option_scale):
        self.dispatcher, self.scale, self.option_scale = dispatcher, scale, option_scale

    def capsule(self):
        return export_decoder(decode_by_dispatching, <void*>self)

    def solution(self):
        return self.dispatcher.schedule()

    cdef double makespan(self, const double* keys) noexcept nogil:
        cdef int32_t index, operations = <int32_t>self.dispatcher.bias.shape[0]
        for index in range(operations):
            self.dispatcher.bias[index] = self.scale * keys[index]
        if self.option_scale:
            for index in range(self.dispatcher.option_bias.shape[0]):
                self.dispatcher.option_bias[index] = self.option_scale * keys[operations + index]
        self.dispatcher.begin()
        self.dispatcher.proceed(operations)
        return self.dispatcher.makespan


@cython.final
cdef class TimetableKernel:
    """Places the operations in the order of their keys, each in the gap where it ends first."""

    cdef Timetable timetable
    cdef Arcs successors
    cdef Heaps eligible
    cdef int32_t[::1] unplaced_predecessors
    cdef const double[::1] priority  # to which `scale` times the key is added
    cdef double scale, option_scale

    def __init__(self, shop, Timetable timetable, priority, double scale, double option_scale):
        self.timetable, self.successors = timetable, Arcs(shop.precedence.successors)
        self.eligible = Heaps([shop.operations])
        self.unplaced_predecessors = np.zeros(shop.operations, np.int32)
        self.priority, self.scale, self.option_scale = priority, scale, option_scale

    def capsule(self):
        return export_decoder(decode_by_timetable, <void*>self)

    def solution(self):
        return self.timetable.schedule()

    cdef double cost(self, const double* keys) noexcept nogil:
        cdef int32_t index, op, arc, operations = <int32_t>self.priority.shape[0]
        if self.option_scale:
            for index in range(self.timetable.option_bias.shape[0]):
                self.timetable.option_bias[index] = self.option_scale * keys[operations + index]
        self.timetable.reset(NULL, NULL)
        for op in range(operations):
            index = self.timetable.predecessors.first[op + 1]
            index -= self.timetable.predecessors.first[op]
            self.unplaced_predecessors[op] = index
            if not index:
                self.eligible.push(0, self.priority[op] + self.scale * keys[op], op)
        while self.eligible.size[0]:
            op = self.eligible.remove(0, 0)
            if self.timetable.pin[op] == NONE:
                self.timetable.put(
                    op, self.timetable.find(op, self.timetable.ready(op), NONE, NONE)
                )
            for arc in range(self.successors.first[op], self.successors.first[op + 1]):
                index = self.successors.operation[arc]
                self.unplaced_predecessors[index] -= 1
                if not self.unplaced_predecessors[index]:
                    self.eligible.push(0, self.priority[index] + self.scale * keys[index], index)
        return NAN if self.timetable.overrun() else self.timetable.cost()


cdef double decode_by_dispatching(void* state, double* keys, const double* prior) noexcept nogil:
    return (<DispatchKernel>state).makespan(keys)


cdef double decode_by_timetable(void* state, double* keys, const double* prior) noexcept nogil:
    return (<TimetableKernel>state).cost(keys)
