"""When operations could run if they never had to wait for each other's machines and workers."""

from libc.stdint cimport int32_t

from heurion.problems.shop._timing cimport NEVER, NONE, Span, Timing, tick_t

import numpy as np

from heurion.problems.shop.arrays import indices, offsets


def earliest_spans(shop):
    """Returns each operation's earliest start and earliest end, over all its options."""
    crews = [_earliest_of_each_calendar(shop, members) for members in shop.crews]
    cdef const int32_t[::1] first_worker = offsets([len(members) for members in crews])
    cdef const int32_t[::1] workers = indices(np.concatenate(crews))
    cdef Timing timing = Timing(shop)
    predecessors = shop.precedence.predecessors
    cdef const int32_t[::1] order = shop.precedence.order, first_option = shop.first_option
    cdef const int32_t[::1] first_arc = predecessors.first, earlier = predecessors.operation
    cdef const int32_t[::1] machine = shop.machine, crew = shop.crew
    cdef const tick_t[::1] lag = predecessors.lag, release = shop.earliest
    # Shifted by one, so that entry 0 stands for NONE.
    cdef const tick_t[::1] machine_free = np.append(0, shop.opening.machine_time)
    cdef const tick_t[::1] worker_free = np.append(0, shop.opening.worker_time)
    cdef tick_t[::1] start = np.full(shop.operations, NEVER), end = np.full(shop.operations, NEVER)
    cdef int32_t index, op, arc, option, member, worker
    cdef tick_t ready, free
    cdef Span span
    with nogil:
        for index in range(order.shape[0]):
            op = order[index]
            ready = release[op]
            for arc in range(first_arc[op], first_arc[op + 1]):
                ready = max(ready, end[earlier[arc]] + lag[arc])
            for option in range(first_option[op], first_option[op + 1]):
                for member in range(first_worker[crew[option]], first_worker[crew[option] + 1]):
                    worker = workers[member]
                    free = max(machine_free[machine[option] - NONE], worker_free[worker - NONE])
                    span = timing.span(option, worker, max(ready, free))
                    start[op], end[op] = min(start[op], span.start), min(end[op], span.end)
    return np.asarray(start), np.asarray(end)


def _earliest_of_each_calendar(shop, crew):
    """Returns the workers of a crew who are free first among those with their calendar."""
    first = {}
    for worker in sorted(crew, key=shop.opening.worker_time.__getitem__):
        first.setdefault(shop.worker_calendar[worker], worker)
    return list(first.values()) or [NONE]
