"""Who is late, by how much and why, in a planner's words."""

import numpy as np

from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import NEVER, NONE, Times, indices, runs
from heurion.problems.shop.display.wording import delays, in_words, when
from heurion.problems.shop.feasibility import ways
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import job_ends
from heurion.problems.shop.replanning.background import Background


def summary(shop: Shop, schedule: Schedule, by_due_date: Schedule | None) -> dict[str, str]:
    """Returns lines on a whole plan's orders, and on how sorting by due date compares."""

    def total(lateness: Times) -> str:
        late, delay = np.count_nonzero(lateness > 0), in_words(shop, lateness.clip(0).sum())
        return f"{late} late, by {delay} in all" if late else "none late"

    lateness, promised = job_ends(shop, schedule) - shop.due, np.count_nonzero(shop.due < NEVER)
    late = np.argsort(-lateness, kind="stable")[: np.count_nonzero(lateness > 0)]
    lines = {"orders": f"{promised - len(late)} of {promised} on time, {total(lateness)}"}
    if len(late):
        lines["late"] = delays(shop, late, lateness)
    if by_due_date is not None:
        simple = total(job_ends(shop, by_due_date) - shop.due)
        lines["compare"] = f"sorting by due date gives {simple}"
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
        self._shop, self._schedule, self._timing = shop, schedule, Timing(shop)
        self._now = Background.of(shop).present(shop)
        self._is_begun = schedule.start < self._now
        self._released = np.maximum(
            np.maximum(shop.opening.job_time[shop.job], shop.release), self._now
        )
        arcs = shop.precedence
        arrival = schedule.end[arcs.earlier] + arcs.lag
        self._ready = self._released.copy()
        np.maximum.at(self._ready, arcs.later, arrival)
        binds = arrival == self._ready[arcs.later]
        self._before = np.full(shop.operations, NONE)
        """The predecessor that was the last to let the operation begin."""
        self._before[arcs.later[binds]] = arcs.earlier[binds]
        self._machine = shop.machine[schedule.option]
        self._on_machine = schedule.previous(self._machine)
        self._on_worker = schedule.previous(schedule.worker)
        resumed = np.maximum(schedule.start, self._now)
        leaves = self._timing.spans(schedule.option, schedule.worker, resumed)[:, 2]
        self._worker_end = np.minimum(leaves, schedule.end)
        self._soonest = self._soonest_ends()

    def explain(self, job: int) -> str:
        """Returns the reason for a late job: that it had to be, or else its longest wait."""
        shop, schedule = self._shop, self._schedule
        own = slice(*shop.first_operation[job : job + 2].tolist())
        last = own.start + int(schedule.end[own].argmax())
        if schedule.end[last] <= self._now:
            return "It was finished late."
        if (soonest := self._soonest[own].max()) > shop.due[job]:
            earliest = f"{when(shop, soonest)} at the earliest"
            return f"It could not be on time even in an empty shop: {earliest}."
        path = [last]
        while self._before[path[-1]] != NONE:
            path.append(int(self._before[path[-1]]))
        waits = [(*wait, each) for each in path if (wait := self._wait(each))]
        if not waits:
            return "It never waits, but its machines or operators are not the quickest for it."
        *_, words, operation = max(waits)
        step = f"Step {shop.labels.operations[operation]}"
        if shop.job[operation] != job:
            step += f" of {shop.labels.jobs[shop.job[operation]]}"
        return f"{step} {words}."

    def _wait(self, operation: int) -> tuple[bool, int, str] | None:
        """Returns whether more than closed hours kept an operation, for how long, and the words."""
        shop, schedule, labels = self._shop, self._schedule, self._shop.labels
        ready, start = int(self._ready[operation]), int(schedule.start[operation])
        if start <= ready:
            return None
        if shop.pin[operation] != NONE:
            return True, start - ready, f"is pinned to {when(shop, start)}"
        needs = [
            (names[resource[operation]], ends, previous[operation])
            for names, resource, ends, previous in (
                (labels.machines, self._machine, schedule.end, self._on_machine),
                (labels.workers, schedule.worker, self._worker_end, self._on_worker),
            )
            if resource[operation] != NONE
        ]
        busy = [
            (int(ends[other]), str(name), other) for name, ends, other in needs if other != NONE
        ]
        free, name, other = max(busy, default=(ready, "", NONE))
        all_needed = " and ".join(str(name) for name, *_ in needs) or "its supplier"
        if free <= ready:
            words = f"waited {in_words(shop, start - ready)} for {all_needed} to be ready"
            return False, start - ready, words
        # The operation ahead accounts for the whole wait only if it was under way by then.
        behind = (
            f"{name}, behind" if schedule.start[other] <= ready else f"{all_needed}, last behind"
        )
        words = f"waited {in_words(shop, free - ready)} for {behind} {labels.jobs[shop.job[other]]}"
        rest = f", and then {in_words(shop, start - free)} more" if start > free else ""
        return True, free - ready, words + rest

    def _soonest_ends(self) -> Times:
        """Returns when each operation could end at best, if no other open one were in its way."""
        shop, after = self._shop, self._shop.precedence.successors
        ready, end = self._released.copy(), np.full(shop.operations, NEVER)
        depth = shop.precedence.heads(np.ones(shop.operations, np.int64))
        by_depth = indices(np.argsort(depth, kind="stable"))
        for level in np.split(by_depth, np.flatnonzero(np.diff(depth[by_depth])) + 1):
            option, worker = ways(shop, runs(shop.first_option, level), by_calendar=True)
            owner = shop.owner[option]
            np.minimum.at(end, owner, self._timing.spans(option, worker, ready[owner])[:, 1])
            begun = level[self._is_begun[level]]
            end[begun] = self._schedule.end[begun]
            arcs = runs(after.first, level)
            arrival = (
                end[level].repeat(after.first[level + 1] - after.first[level]) + after.lag[arcs]
            )
            np.maximum.at(ready, after.operation[arcs], arrival)
        return end
