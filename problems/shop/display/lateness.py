"""Who is late, by how much and why, in a planner's words."""

import attrs
import numpy as np

from heurion.problems.shop._earliest import earliest_spans
from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import NEVER, NONE, Times, indices
from heurion.problems.shop.display.wording import delays, in_words, when
from heurion.problems.shop.model import Boundary, Schedule, Shop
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
        self._shop, self._schedule = shop, schedule
        self._now = Background.of(shop).present(shop)
        release = np.maximum(shop.opening.job_time[shop.job], shop.release).clip(self._now)
        arcs, self._ready = shop.precedence, release.copy()
        arrival = schedule.end[arcs.earlier] + arcs.lag
        np.maximum.at(self._ready, arcs.later, arrival)
        binds = arrival == self._ready[arcs.later]
        self._before = np.full(shop.operations, NONE)
        """The predecessor that was the last to let the operation begin."""
        self._before[arcs.later[binds]] = arcs.earlier[binds]
        resumed = np.maximum(schedule.start, self._now)
        leaves = Timing(shop).spans(schedule.option, schedule.worker, resumed)[:, 2]
        machine, worker, end = shop.machine[schedule.option], schedule.worker, schedule.end
        self._queues = (
            (shop.labels.machines, machine, end, schedule.previous(machine)),
            (shop.labels.workers, worker, np.minimum(leaves, end), schedule.previous(worker)),
        )
        """The names, and by operation which it has, until when, and the operation before it."""
        self._soonest = self._soonest_ends(release, arrival)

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
            (str(names[resource[operation]]), ends, previous[operation])
            for names, resource, ends, previous in self._queues
            if resource[operation] != NONE
        ]
        busy = [(int(ends[other]), name, other) for name, ends, other in needs if other != NONE]
        free, name, other = max(busy, default=(ready, "", NONE))
        all_needed = " and ".join(name for name, *_ in needs) or "its supplier"
        if free <= ready:
            words = f"waited {in_words(shop, start - ready)} for {all_needed} to be ready"
            return False, start - ready, words
        # The operation ahead accounts for the whole wait only if it was under way by then.
        was_under_way = schedule.start[other] <= ready
        behind = f"{name}, behind" if was_under_way else f"{all_needed}, last behind"
        words = f"waited {in_words(shop, free - ready)} for {behind} {labels.jobs[shop.job[other]]}"
        rest = f", and then {in_words(shop, start - free)} more" if start > free else ""
        return True, free - ready, words + rest

    def _soonest_ends(self, release: Times, arrival: Times) -> Times:
        """Returns when each operation could end at best, if no other open one were in its way."""
        shop, arcs, end = self._shop, self._shop.precedence, self._schedule.end.copy()
        is_begun = self._schedule.start < self._now
        np.maximum.at(release, arcs.later[is_begun[arcs.earlier]], arrival[is_begun[arcs.earlier]])
        alone = attrs.evolve(shop, release=release, pin=np.full(shop.operations, NONE))
        nothing = Boundary.empty(shop.jobs, shop.machines, shop.workers)
        part, _ = alone.restrict(indices(np.flatnonzero(~is_begun)), nothing)
        end[~is_begun] = earliest_spans(part)[1]
        return end
