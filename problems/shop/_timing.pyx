"""The timing rule. Its contract is in the .pxd."""

cimport cython
from libc.stdint cimport int32_t

from heurion.problems.shop._precedence cimport Arcs

import numpy as np


@cython.final
cdef class Timing:
    def __init__(self, shop):
        hours = shop.hours
        self.windows, self.cycles = hours.windows, hours.cycles.copy()
        self.machine_cycle, self.option_cycle = hours.machine_cycle, hours.option_cycle
        self.joint_cycle, self.worker_calendar = hours.joint_cycle, shop.worker_calendar
        self.duration, self.unattended = shop.duration, shop.unattended
        self.has_calendars = len(shop.calendars) > 1
        if self.has_calendars:
            self.unbroken = shop.unbroken[shop.owner].view(np.uint8)
            self.pinned = (shop.pin != NONE)[shop.owner].view(np.uint8)

    def spans(self, const int32_t[::1] option, const int32_t[::1] worker, const tick_t[::1] ready):
        """Returns rows of start, end and the worker's end, for operations that are ready then."""
        cdef tick_t[:, ::1] rows = np.empty((option.shape[0], 3), np.int64)
        cdef Py_ssize_t index
        cdef Span span
        for index in range(option.shape[0]):
            span = self.span(option[index], worker[index], ready[index])
            rows[index, 0], rows[index, 1], rows[index, 2] = span.start, span.end, span.worker_end
        return np.asarray(rows)

    def latest_starts(self, shop, deadline):
        """Returns how late each operation can start in an empty shop, by its quickest option, if it
        and all that follows are to end by their deadlines."""
        cdef Arcs successors = Arcs(shop.precedence.successors)
        cdef const int32_t[::1] order = shop.precedence.order, option = shop.quickest
        cdef tick_t[::1] latest = np.array(deadline, np.int64)
        cdef int32_t index, arc, op, onward
        for index in range(order.shape[0] - 1, -1, -1):
            op = order[index]
            for arc in range(successors.first[op], successors.first[op + 1]):
                onward = successors.operation[arc]
                latest[op] = min(latest[op], latest[onward] - successors.lag[arc])
            latest[op] = self.latest_start(option[op], NONE, latest[op])
        return np.asarray(latest)

    cdef int32_t search(self, int32_t cycle, tick_t moment) noexcept nogil:
        cdef int32_t half, low = self.cycles[cycle].first, recent = self.cycles[cycle].recent
        cdef int32_t count = self.cycles[cycle].last + 1 - low
        if self.windows[recent].end <= moment < self.windows[recent + 1].end:
            low, count = recent + 1, 1
        while count > 1:
            half = count >> 1
            low += half if self.windows[low + half - 1].end <= moment else 0
            count -= half
        self.cycles[cycle].recent = low
        return low

    cdef tick_t worked(self, int32_t cycle, tick_t moment) noexcept nogil:
        cdef const Cycle* about = &self.cycles[cycle]
        cdef tick_t laps = 0
        if moment >= about.limit:
            laps = (moment - about.begin) // about.period
            moment -= laps * about.period
        cdef const Window* window = &self.windows[self.window_at(cycle, moment)]
        return window.worked + max(moment - window.begin, 0) + laps * about.worked_per_period

    cdef tick_t reached(self, int32_t cycle, tick_t work) noexcept nogil:
        cdef const Cycle* about = &self.cycles[cycle]
        cdef int32_t half, low = about.recent, count = 2
        cdef tick_t laps = 0
        if about.period and work > about.worked_by_begin + about.worked_per_period:
            laps = (work - about.worked_by_begin - 1) // about.worked_per_period
            work -= laps * about.worked_per_period
            if laps > NEVER // about.period:
                return 2 * NEVER
        # Finds the last window with less open time before it, which is usually a recent one.
        if low + 2 > about.last or not (
            self.windows[low].worked < work <= self.windows[low + 2].worked
        ):
            low, count = about.first, about.last + 1 - about.first
        while count > 1:
            half = count >> 1
            low += half if self.windows[low + half].worked < work else 0
            count -= half
        return self.windows[low].begin + work - self.windows[low].worked + laps * about.period

    cdef Span span_in_calendars(self, int32_t option, int32_t worker, tick_t ready) noexcept nogil:
        cdef tick_t duration = self.duration[option], unattended = self.unattended[option]
        cdef int32_t alone = self.option_cycle[option], cycle = self.cycle_of(option, worker)
        cdef tick_t attended = duration - unattended, give_up = 0
        cdef Span span
        while ready < NEVER:
            span = advance(self, cycle, ready, attended)
            if unattended:
                span.end = advance(self, alone, span.worker_end, unattended).end
            if not self.unbroken[option]:
                if self.pinned[option]:  # it starts at its pin, even if it must pause at once
                    span.start = ready
                return span
            if span.end == span.start + duration:
                return span
            # It would pause, so it waits for the next window, unless none has been long enough.
            if not give_up:
                give_up = max(ready, self.cycles[cycle].begin) + 2 * self.cycles[cycle].period + 1
            if span.worker_end > span.start + attended:
                ready = next_window(self, cycle, span.start)
            else:
                ready = next_window(self, alone, span.start)
            if self.cycles[cycle].period and ready > give_up:
                ready = NEVER
        return Span(ready, ready + duration, ready + attended)

    cdef tick_t latest_start(self, int32_t option, int32_t worker, tick_t end) noexcept nogil:
        cdef tick_t duration = self.duration[option]
        if not self.has_calendars or end >= NEVER:
            return end - duration
        cdef int32_t cycle = self.cycle_of(option, NONE if self.unattended[option] else worker)
        if not cycle or not duration:
            return end - duration
        cdef tick_t work = self.worked(cycle, end) - duration
        return self.reached(cycle, work + 1) - 1 if work >= 0 else min(work, end - duration)


cdef inline Span advance(Timing timing, int32_t cycle, tick_t ready, tick_t work) noexcept nogil:
    """Times a stretch of work that pauses whenever the cycle is closed."""
    if not cycle or not work:
        return Span(ready, ready + work, ready + work)
    cdef const Window* window
    cdef tick_t start, end, before
    if ready < timing.cycles[cycle].limit:
        window = &timing.windows[timing.window_at(cycle, ready)]
        start = max(ready, window.begin)
        end = start + work
        if end > window.end:
            end = timing.reached(cycle, window.worked + end - window.begin)
    else:
        before = timing.worked(cycle, ready)
        start, end = timing.reached(cycle, before + 1) - 1, timing.reached(cycle, before + work)
    return Span(start, end, end)


cdef tick_t next_window(Timing timing, int32_t cycle, tick_t moment) noexcept nogil:
    """When the first window begins that begins after `moment`."""
    cdef const Cycle* about = &timing.cycles[cycle]
    cdef tick_t folded = 0
    if moment >= about.limit:
        folded = (moment - about.begin) // about.period * about.period
    cdef int32_t window = timing.window_at(cycle, moment - folded)
    if timing.windows[window].begin <= moment - folded:
        window += 1
    return timing.windows[window].begin + folded
