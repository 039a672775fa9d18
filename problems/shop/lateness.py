"""Who is late, by how much and why, in a planner's words."""

import attrs
import numpy as np

from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import NEVER, NONE, Indices, Times, indices, runs, times
from heurion.problems.shop.background import Background
from heurion.problems.shop.feasibility import ways
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import job_ends

MAX_NAMED = 8
"""The late orders that the summary names."""


def in_words(shop: Shop, ticks: int) -> str:
    """Returns a length of time such as `2 d 3 h 15 min`, or a number in a shop without dates."""
    if shop.labels.origin is None:
        tables = Background.of(shop).tables
        return f"{shop.labels.show(ticks):.15g} {tables.unit if tables else ''}".strip()
    hours, minutes = divmod(abs(int(ticks)), 60)
    parts = zip((*divmod(hours, 24), minutes), ("d", "h", "min"), strict=True)
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 min"


def when(shop: Shop, tick: int) -> str:
    """Returns a point in time as messages give it."""
    return str(shop.labels.moment(tick)).replace("T", " ")


def summary(shop: Shop, schedule: Schedule, by_due_date: Schedule | None) -> dict[str, str]:
    """Returns lines on a whole plan's orders, and on how sorting by due date compares."""

    def total(lateness: Times) -> str:
        late = np.count_nonzero(lateness > 0)
        return (
            f"{late} late, by {in_words(shop, lateness.clip(0).sum())} in all"
            if late
            else "none late"
        )

    lateness, promised = job_ends(shop, schedule) - shop.due, np.count_nonzero(shop.due < NEVER)
    late = np.argsort(-lateness, kind="stable")[: np.count_nonzero(lateness > 0)]
    lines = {"orders": f"{promised - len(late)} of {promised} on time, {total(lateness)}"}
    if len(late):
        named = [
            f"{shop.labels.jobs[j]} by {in_words(shop, lateness[j])}" for j in late[:MAX_NAMED]
        ]
        more = [f"and {len(late) - MAX_NAMED} more"] if len(late) > MAX_NAMED else []
        lines["late"] = ", ".join(named + more)
    if by_due_date is not None:
        lines["compare"] = (
            f"sorting by due date gives {total(job_ends(shop, by_due_date) - shop.due)}"
        )
    return lines


def reasons(shop: Shop, schedule: Schedule) -> list[str]:
    """Returns a sentence for each late job of a whole plan, and an empty text for the others."""
    finish = job_ends(shop, schedule)
    found = [""] * shop.jobs
    if (finish > shop.due).any():
        waits = _Waits(shop, schedule)
        for job in np.flatnonzero(finish > shop.due).tolist():
            found[job] = waits.explain(job)
    return found


class _Waits:
    """For each operation, when it could have begun and what kept it."""

    def __init__(self, shop: Shop, schedule: Schedule) -> None:
        self._shop, self._schedule = shop, schedule
        start, end, arcs = schedule.start, schedule.end, shop.precedence
        self._now = shop.labels.frozen_until
        self._is_begun = start < self._now
        self._timing = Timing(shop)
        arrival = end[arcs.earlier] + arcs.lag
        self._ready = np.maximum(
            attrs.evolve(shop, pin=np.full_like(shop.pin, NONE)).earliest, self._now
        )
        np.maximum.at(self._ready, arcs.later, arrival)
        self._before = np.full(shop.operations, NONE)
        """The predecessor that was the last to let the operation begin."""
        binds = arrival == self._ready[arcs.later]
        self._before[arcs.later[binds]] = arcs.earlier[binds]
        self._machine = shop.machine[schedule.option]
        self._on_machine = schedule.previous(self._machine)
        self._on_worker = schedule.previous(schedule.worker)
        self._worker_end = self._timing.spans(
            schedule.option, schedule.worker, np.maximum(start, self._now)
        )[:, 2]
        self._worker_end = np.minimum(self._worker_end, end)
        self._soonest = self._soonest_ends()

    def explain(self, job: int) -> str:
        shop, schedule = self._shop, self._schedule
        own = slice(*shop.first_operation[job : job + 2])
        last = own.start + int(schedule.end[own].argmax())
        if schedule.end[last] <= self._now:
            return "It was finished late."
        if shop.due[job] < self._now:
            return "It was overdue before this plan begins."
        if (soonest := self._soonest[own].max()) > shop.due[job]:
            return f"It could not be on time even in an empty shop: {when(shop, soonest)} at the earliest."
        path = [last]
        while self._before[path[-1]] != NONE:
            path.append(int(self._before[path[-1]]))
        path = [operation for operation in path if not self._is_begun[operation]]
        causes = [(*cause, each) for each in path for cause in self._causes(each)]
        if not causes:
            return "It never waits, but its machines or operators are not the quickest for it."
        _, cause, operation = max(causes)
        step = f"Step {shop.labels.operations[operation]}"
        if shop.job[operation] != job:
            step += f" of {shop.labels.jobs[shop.job[operation]]}"
        return f"{step} {cause}."

    def _causes(self, operation: int) -> list[tuple[tuple[bool, int], str]]:
        """Returns what kept an operation, each with a rank: another order counts before closed hours."""
        shop, schedule, labels = self._shop, self._schedule, self._shop.labels
        ready, start = self._ready[operation], schedule.start[operation]
        if start <= ready:
            return []
        if shop.pin[operation] != NONE:
            return [((True, start - ready), f"is pinned to {when(shop, start)}")]
        waited = f"waited {in_words(shop, start - ready)} for"
        machine, worker = self._machine[operation], schedule.worker[operation]
        ahead = [
            (ends[other], names[resource], other)
            for other, ends, names, resource in (
                (self._on_machine[operation], schedule.end, labels.machines, machine),
                (self._on_worker[operation], self._worker_end, labels.workers, worker),
            )
            if other != NONE and ends[other] > ready
        ]
        if ahead:
            free, name, other = max(ahead, key=lambda each: each[0])
            return [
                ((True, free - ready), f"{waited} {name}, behind {labels.jobs[shop.job[other]]}")
            ]
        who = [
            names[at]
            for names, at in ((labels.machines, machine), (labels.workers, worker))
            if at != NONE
        ]
        state = "set up" if shop.has_setups and len(shop.calendars) == 1 else "available"
        return [
            (
                (False, start - ready),
                f"{waited} {' and '.join(map(str, who)) or 'its supplier'} to be {state}",
            )
        ]

    def _soonest_ends(self) -> Times:
        """Returns when each operation could end at best if no other open one needed anything."""
        shop, arcs = self._shop, self._shop.precedence
        ready = np.maximum(attrs.evolve(shop, pin=np.full_like(shop.pin, NONE)).earliest, self._now)
        end = np.full(shop.operations, NEVER)
        depth = arcs.heads(np.ones(shop.operations, np.int64))
        by_depth = indices(np.argsort(depth, kind="stable"))
        after = arcs.successors
        for level in np.split(by_depth, np.flatnonzero(np.diff(depth[by_depth])) + 1):
            option, worker = ways(shop, runs(shop.first_option, level), by_calendar=True)
            owner = shop.owner[option]
            np.minimum.at(end, owner, self._timing.spans(option, worker, times(ready[owner]))[:, 1])
            begun = level[self._is_begun[level]]
            end[begun] = self._schedule.end[begun]
            arc: Indices = runs(after.first, level)
            np.maximum.at(
                ready,
                after.operation[arc],
                end[level].repeat(np.diff(after.first)[level]) + after.lag[arc],
            )
        return end
