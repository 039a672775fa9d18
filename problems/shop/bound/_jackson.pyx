"""Jackson's preemptive schedule, the classic one-machine relaxation (Carlier 1982)."""

from libc.stdint cimport INT64_MAX, int32_t, int64_t

from heurion.solving._heaps cimport Heaps

import numpy as np


def preemptive_makespan(const int64_t[::1] head, duration, const int64_t[::1] tail):
    """The optimum for one machine that may interrupt operations, which are sorted by head."""
    cdef int64_t[::1] left = np.array(duration, np.int64)
    cdef int32_t op, count = <int32_t>head.shape[0], arrived = 0
    cdef int64_t next_arrival, now = 0, makespan = 0
    cdef Heaps waiting = Heaps([count])
    with nogil:
        while arrived < count or waiting.size[0]:
            if not waiting.size[0]:
                now = max(now, head[arrived])
            while arrived < count and head[arrived] <= now:
                waiting.push(0, -tail[arrived], arrived)
                arrived += 1
            op = waiting.at(0, 0).item
            next_arrival = head[arrived] if arrived < count else INT64_MAX
            if now + left[op] <= next_arrival:
                now += left[op]
                makespan = max(makespan, now + tail[op])
                waiting.remove(0, 0)
            else:
                left[op] -= next_arrival - now
                now = next_arrival
    return makespan
