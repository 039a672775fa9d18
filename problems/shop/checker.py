"""The constraints of a schedule, stated apart from every search and from the timing rule."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from heurion.errors import InvalidSolution
from heurion.problems.shop.arrays import NEVER, NONE, Indices, Mask, Times
from heurion.problems.shop.calendars import Calendar
from heurion.problems.shop.model import Schedule, Shop

MAX_LISTED = 1000
"""For each kind of constraint. The rest are counted."""
MAX_CUTS = 20_000_000

Why = Callable[[int], str]
"""Gives the words for the fault of an entry."""


def check(shop: Shop, schedule: Schedule) -> None:
    """Raises `InvalidSolution` with every constraint that the schedule breaks."""
    if found := faults(shop, schedule):
        raise InvalidSolution(*found)


def faults(shop: Shop, schedule: Schedule) -> list[str]:
    """Returns a sentence for each constraint that the schedule breaks."""
    everything = np.arange(shop.operations)
    arrays = schedule.option, schedule.start, schedule.end, schedule.worker
    if any(array.shape != everything.shape for array in arrays) or not np.array_equal(
        np.sort(schedule.order), everything
    ):
        return ["the schedule does not hold each operation once"]
    audit = _Audit(shop, schedule)
    audit.check_choices()
    if not audit.faults:
        audit.check_releases()
        audit.check_precedence()
        audit.check_work()
        audit.check_machines()
        audit.check_workers()
    return audit.faults


class _Audit:
    """Collects the faults of one schedule. Its arrays are by operation."""

    def __init__(self, shop: Shop, schedule: Schedule) -> None:
        self.shop, self.schedule = shop, schedule
        self.start, self.end = schedule.start, schedule.end
        self.faults: list[str] = []

    def forbid(self, broken: Mask, explain: Why, owner: Any = None) -> None:
        """Notes a fault for each entry that is set. `owner` maps entries to operations."""
        wrong = np.flatnonzero(broken).tolist()
        for index in wrong[:MAX_LISTED]:
            operation = index if owner is None else owner[index]
            self.faults.append(f"{self.shop.mention(operation)} {explain(index)}")
        if len(wrong) > MAX_LISTED:
            self.faults.append(f"and {len(wrong) - MAX_LISTED:,} more like that")

    def forbid_start(self, broken: Mask, why: Why, limit: Times, owner: Any = None) -> None:
        """Notes each start that is `broken`. `why` ends in a word that the `limit` can follow."""

        def explain(at: int) -> str:
            start, moment = self.start[at if owner is None else owner[at]], self.shop.labels.moment
            return f"starts at {moment(start)}, but {why(at)} {moment(limit[at])}"

        self.forbid(broken, explain, owner)

    def check_choices(self) -> None:
        shop, option, worker = self.shop, self.schedule.option, self.schedule.worker
        foreign = (option < shop.first_option[:-1]) | (option >= shop.first_option[1:])
        self.forbid(foreign, lambda _: "is on a machine that cannot process it")
        qualified = shop.can_staff(np.where(foreign, 0, option), worker)
        self.forbid(~foreign & ~qualified, lambda _: "lacks a worker who can do it there")
        self.forbid(self.end >= NEVER, lambda _: "finds no open time in its calendars")

    def check_releases(self) -> None:
        start, own, pin = self.start, self.shop.release, self.shop.pin
        of_job = self.shop.opening.job_time[self.shop.job]
        self.forbid_start(start < of_job, lambda _: "its job is released at", of_job)
        self.forbid_start((own > 0) & (start < own), lambda _: "it is released at", own)
        self.forbid_start((pin != NONE) & (start != pin), lambda _: "is pinned to", pin)

    def check_precedence(self) -> None:
        shop, arcs = self.shop, self.shop.precedence

        def why(arc: int) -> str:
            earlier = arcs.earlier[arc]
            other = shop.mention(earlier)
            if shop.job[earlier] == shop.job[arcs.later[arc]]:
                other = f"operation {shop.labels.operations[earlier]!r} of that job"
            return f"the wait after {other} ends at" if arcs.lag[arc] else f"{other} ends at"

        ready = self.end[arcs.earlier] + arcs.lag
        is_early, position = self.start[arcs.later] < ready, np.argsort(self.schedule.order)
        self.forbid_start(is_early, why, ready, arcs.later)
        is_ahead = (position[arcs.later] < position[arcs.earlier]) & ~is_early
        cause = "is ordered ahead of an operation that must precede it"
        self.forbid(is_ahead, lambda _: cause, arcs.later)

    def check_work(self) -> None:
        """Each operation gets its duration in open time, the first part of it with its worker."""
        shop, option, worker = self.shop, self.schedule.option, self.schedule.worker
        duration, unattended = shop.duration[option], shop.unattended[option]
        alone = [np.append(shop.machine_calendar, 0)[shop.machine[option]]]
        alone.append(shop.option_calendar[option])
        together = [*alone, np.append(shop.worker_calendar, 0)[worker]]
        self.worker_end = self.end
        if unattended.any():
            leaves = self.open_time(together, self.start, self.end, duration - unattended)
            self.worker_end = np.where(unattended > 0, leaves, self.end)
        worked = self.open_time(together, self.start, self.worker_end)
        worked += self.open_time(alone, self.worker_end, self.end)
        labels, elapsed = shop.labels, self.end - self.start

        def explain(op: int) -> str:
            span = f"from {labels.moment(self.start[op])} to {labels.moment(self.end[op])}"
            if worked[op] != elapsed[op]:
                span += f", which is {labels.length(worked[op])} of open time"
            return f"runs {span}, but takes {labels.length(duration[op])}"

        self.forbid(elapsed < 0, lambda _: "ends before it starts")
        self.forbid((worked != duration) & (elapsed >= 0), explain)
        self.forbid(shop.unbroken & (worked < elapsed), lambda _: "pauses, which it may not")

    def check_machines(self) -> None:
        shop, machine = self.shop, self.shop.machine[self.schedule.option]
        free = self.check_queues("machine", machine, self.end, shop.opening.machine_time)
        if shop.has_setups:
            setup, calendar = self.schedule.setups(shop), np.append(shop.setup_calendar, 0)
            available = self.open_time([calendar[machine]], free, np.maximum(self.start, free))

            def why(op: int) -> str:
                name, length = shop.labels.machines[machine[op]], shop.labels.length(setup[op])
                return f"the setup of machine {name!r} takes {length} of open time from"

            self.forbid_start((self.start >= free) & (available < setup), why, free)

    def check_workers(self) -> None:
        if self.shop.workers:
            worker, opening = self.schedule.worker, self.shop.opening.worker_time
            self.check_queues("worker", worker, self.worker_end, opening)

    def check_queues(self, kind: str, resource: Indices, end: Times, opening: Times) -> Times:
        """Each machine or worker does one thing at a time. Returns when it is free for each."""
        names = self.shop.labels.machines if kind == "machine" else self.shop.labels.workers
        previous = self.schedule.previous(resource)
        free = np.where(previous == NONE, np.append(opening, 0)[resource], end[previous])
        free = np.where(resource == NONE, self.start, free)

        def why(op: int) -> str:
            if previous[op] == NONE:
                return f"{kind} {names[resource[op]]!r} is only free from"
            return f"{kind} {names[resource[op]]!r} is on {self.shop.mention(previous[op])} until"

        self.forbid_start(self.start < free, why, free)
        return free

    def open_time(
        self, calendars: Sequence[Indices], begin: Times, end: Times, work: Times | None = None
    ) -> Times:
        """Returns the time from `begin` to `end` in which all of each operation's calendars are
        open. With `work`, returns instead when that much of it has passed, or else `end`."""
        if len(self.shop.calendars) == 1:
            return end - begin if work is None else np.minimum(begin + work, end)
        result = np.empty_like(begin)
        combinations, which = np.unique(np.stack(calendars, axis=1), axis=0, return_inverse=True)
        by_combination = np.argsort(which.ravel(), kind="stable")
        groups = np.split(by_combination, np.bincount(which.ravel()).cumsum()[:-1])
        for combination, ops in zip(combinations.tolist(), groups, strict=True):
            own = [self.shop.calendars[each] for each in set(combination)]
            cuts = _cuts(own, np.append(begin[ops], end[ops]))
            is_open = np.logical_and.reduce([_is_open(calendar, cuts[:-1]) for calendar in own])
            total = np.append(0, np.cumsum(np.diff(cuts) * is_open))
            before, by_end = (total[np.searchsorted(cuts, each[ops])] for each in (begin, end))
            if work is None:
                result[ops] = by_end - before
            else:
                wanted = np.minimum(before + work[ops], by_end)
                cut = np.searchsorted(total, wanted)
                done = np.maximum(cuts[cut] - (total[cut] - wanted), begin[ops])
                result[ops] = np.where(before + work[ops] > by_end, end[ops], done)
        return result


def _cuts(calendars: Sequence[Calendar], moments: Times) -> Times:
    """Returns these moments, and all between them at which one of the calendars may change."""
    first, last, parts = moments.min(), moments.max(), [moments]
    for calendar in calendars:
        parts.append(np.array(calendar.closed + calendar.extra, np.int64).ravel())
        if period := calendar.period:
            edges = np.array(calendar.open, np.int64).ravel() % period
            if (last - first) // period * max(len(edges), 1) > MAX_CUTS:
                raise InvalidSolution("the schedule spans too many periods of its calendars")
            parts.append((np.arange(first - first % period, last, period)[:, None] + edges).ravel())
    return np.unique(np.concatenate(parts).clip(first, last))


def _is_open(calendar: Calendar, ticks: Times) -> Mask:
    def within(windows: Sequence[tuple[int, int]]) -> Mask:
        begins, ends = np.sort(np.array(windows, np.int64).reshape(-1, 2), axis=0).T
        return np.searchsorted(begins, ticks, "right") > np.searchsorted(ends, ticks, "right")

    usually = np.full(len(ticks), calendar.period is None)
    for begin, end in calendar.open:
        usually |= (ticks - begin) % (calendar.period or 1) < end - begin
    return np.where(within(calendar.closed), False, usually | within(calendar.extra))
