"""What the plan's page and the Gantt chart both show of a schedule."""

from functools import cached_property
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray

from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import NEVER, NONE, Indices, Times, indices, offsets, times
from heurion.problems.shop.calendars import ALWAYS, Calendar, open_windows
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import job_ends

MAX_WINDOWS = 50_000
"""A calendar with more windows than this during the schedule is drawn as if always open."""
OUTSIDE = "Outside work"
"""The heading of the operations that need no machine."""
JOB_COLOURS = (
    *("#9ecae9", "#ffc488", "#a5d99c", "#cdb9e3", "#f5df84", "#8fd6cf", "#f5bdd6", "#d8bfa8"),
    *("#b6bdf2", "#d0dd8a", "#74b2dd", "#f2a95e", "#79c184", "#b49ad3", "#dfc152", "#5fbdb4"),
    *("#e39cc0", "#c0a183", "#bcdcf5", "#cbe6b3"),
)
"""Red is not among them, since it marks what is late or critical."""
SHADES = {"setup": "#8793a1", "closed": "#e9ecf0"}


class Timeline:
    """A schedule with its pauses, setups, lanes and late jobs. Times are in ticks."""

    def __init__(self, shop: Shop, schedule: Schedule) -> None:
        self.shop, self.schedule = shop, schedule
        self.start, self.end, self.worker = schedule.start, schedule.end, schedule.worker
        self.machine = shop.machine[schedule.option]
        self.setup = schedule.setups(shop)
        self.noun = "order" if shop.labels.origin else "job"
        """What the user calls a job: planners who have dates speak of orders."""
        self.makespan = int(self.end.max())
        # In a shop with dates, tick 0 is now, and what has been begun starts before it.
        self.first_tick, self.now = min(0, int(self.start.min())), shop.labels.frozen_until
        self.job_end = job_ends(shop, schedule)
        self.late = self.job_end > shop.due
        self.calendars = [each if self._can_draw(each) else ALWAYS for each in shop.calendars]

    @property
    def now_caption(self) -> str:
        """What to write at `now`. It is empty if the schedule has no past."""
        if self.now == self.first_tick:
            return ""
        return "Now" if self.shop.labels.origin else "Frozen until here"

    def heading(self) -> str:
        """Returns the schedule's main figure: how many jobs are on time, or else the makespan."""
        labels, with_due = self.shop.labels, int((self.shop.due < NEVER).sum())
        if with_due:
            return f"{with_due - self.late.sum():,} of {_count(with_due, self.noun)} on time"
        return f"{'All done by' if labels.origin else 'Makespan'} {self.moment(self.makespan)}"

    def subheading(self) -> str:
        """Returns a line with the size of the shop and what the heading leaves out."""
        shop = self.shop
        sizes = {self.noun: shop.jobs, "operation": shop.operations, "machine": shop.machines}
        sizes["worker"] = shop.workers
        sentences = [", ".join(_count(size, noun) for noun, size in sizes.items() if size)]
        if shop.has_due_dates:
            sentences.append(f"The last operation ends at {self.moment(self.makespan)}")
        if tuple(self.calendars) != shop.calendars:
            sentences.append("Some calendars change too often to be drawn")
        return ". ".join(sentences) + "."

    def moment(self, ticks: int) -> str:
        """Returns a point in time as a heading shows it."""
        shown = self.shop.labels.moment(ticks)
        return str(shown).replace("T", " ") if self.shop.labels.origin else f"{shown:,.15g}"

    def closed(self, calendar: int) -> Times:
        """Returns rows of (from, to) in which a calendar is closed, while the schedule lasts."""
        edges = np.r_[self.first_tick, self._open(calendar).ravel(), self.makespan].reshape(-1, 2)
        return times(edges[edges[:, 0] < edges[:, 1]])

    def off_hours(self) -> Times:
        """Returns rows of (from, to) in which at least 75% of the machines are closed."""
        calendars, counts = np.unique(self.shop.machine_calendar, return_counts=True)
        closed = [self.closed(each) for each in calendars.tolist()]
        edges, index = np.unique(np.concatenate([[[0, 0]], *closed]).ravel(), return_inverse=True)
        steps = np.outer(np.repeat(counts, indices(list(map(len, closed)))), [1, -1]).ravel()
        closed_machines = np.bincount(index[2:], steps, len(edges)).cumsum()
        is_off = closed_machines >= max(1, 0.75 * self.shop.machines)
        return times(edges[np.diff(is_off, prepend=False)].reshape(-1, 2))

    @cached_property
    def worker_end(self) -> Times:
        """When each operation's worker is free again, which may be before its end."""
        option = self.schedule.option
        unattended = self.shop.unattended[option]
        if not unattended.any():
            return self.end
        # A running operation has only the work that is left, which goes on from now.
        planned = Timing(self.shop).spans(option, self.worker, np.maximum(self.start, self.now))
        attended = self.shop.duration[option] - unattended
        is_ahead = (self.end > self.now) & (attended > 0)
        released = np.where(is_ahead, planned[:, 2], self.start + attended)
        return np.where(unattended, np.minimum(released, self.end), self.end)

    @cached_property
    def setup_start(self) -> Times:
        """The latest time at which each operation's setup can begin, given its machine's hours."""
        begin = self.start - self.setup
        calendar = np.append(self.shop.setup_calendar, 0)[self.machine] * (self.setup > 0)
        for number in np.unique(calendar[calendar > 0]).tolist():
            own, windows = calendar == number, self._open(number)
            if len(windows):
                lengths = np.diff(windows).ravel()
                worked = np.stack([lengths.cumsum() - lengths, lengths.cumsum()], axis=1).ravel()
                left = np.interp(self.start[own], windows.ravel(), worked) - self.setup[own]
                begin[own] = np.interp(left + 0.5, worked, windows.ravel())
        return begin

    @cached_property
    def stretches(self) -> Times:
        """Rows of (operation, from, to) in which work advances, sorted by operation and time.

        An operation that pauses has several.
        """
        option = self.schedule.option
        paused = np.flatnonzero(self.end - self.start > self.shop.duration[option])
        rows = [np.empty((0, 3), np.int64)]
        worker_calendar = np.append(self.shop.worker_calendar, 0)[self.worker]
        machine_calendar = np.append(self.shop.machine_calendar, 0)[self.machine]
        calendars = [machine_calendar, self.shop.option_calendar[option], worker_calendar]
        combinations, which = np.unique(np.array(calendars).T[paused], axis=0, return_inverse=True)
        for index, (machine, own, worker) in enumerate(combinations.tolist()):
            some = paused[which.ravel() == index]
            attended, alone = self._open(machine, own, worker), self._open(machine, own)
            rows.append(_overlaps(attended, some, self.start[some], self.worker_end[some]))
            rows.append(_overlaps(alone, some, self.worker_end[some], self.end[some]))
        # Those that do not pause are left, and any that were in fact done in closed hours.
        whole = np.flatnonzero(np.bincount(np.concatenate(rows)[:, 0], minlength=len(option)) == 0)
        stretches = np.concatenate([*rows, np.c_[whole, self.start[whole], self.end[whole]]])
        return times(stretches[np.lexsort((stretches[:, 1], stretches[:, 0]))])

    @cached_property
    def outside_lane(self) -> Indices:
        """A lane for each operation without a machine, such that none overlap. Others have 0."""
        lane = np.zeros(self.shop.operations, np.int32)
        outside = self.machine == NONE
        lane[outside] = _lanes(self.machine[outside], self.start[outside], self.end[outside])
        return lane

    @cached_property
    def job_lane(self) -> Indices:
        """A lane within its job for each operation, such that none of a job's overlap."""
        if self.shop.arcs is None:
            return np.zeros(self.shop.operations, np.int32)
        return _lanes(self.shop.job, self.start, self.end)

    @cached_property
    def critical_path(self) -> Indices:
        """A chain of operations that ends at the makespan, and in which none could start earlier.

        It is empty unless the makespan matters most and no calendar breaks the chain.
        """
        shop, arcs = self.shop, self.shop.precedence
        if "makespan" not in shop.objective.levels[0] or len(shop.calendars) > 1:
            return indices([])
        cause = np.full(shop.operations, NONE)
        tight = self.end[arcs.earlier] + arcs.lag == self.start[arcs.later]
        cause[arcs.later[tight]] = arcs.earlier[tight]
        for resource, free, needed in (
            (self.worker, self.worker_end, self.start),
            (self.machine, self.end, self.setup_start),
        ):
            previous = self.schedule.previous(resource)
            cause = np.where((previous != NONE) & (free[previous] == needed), previous, cause)
        cause[(self.start < self.now) | (self.end <= self.now)] = NONE  # the past has no cause
        causes, path = cause.tolist(), [int(self.end.argmax())]
        while (earlier := causes[path[-1]]) != NONE:
            path.append(earlier)
        return indices(path[::-1])

    def _open(self, *calendars: int) -> Times:
        own = [self.calendars[each] for each in calendars]
        return open_windows(own, self.makespan, self.first_tick)

    def _can_draw(self, calendar: Calendar) -> bool:
        periods = (self.makespan - self.first_tick) // calendar.period if calendar.period else 0
        return periods * len(calendar.open) <= MAX_WINDOWS


def _overlaps(windows: Times, operations: NDArray[np.intp], start: Times, end: Times) -> Times:
    """Returns rows of (operation, from, to) for the parts of its span that lie in the windows."""
    first = np.searchsorted(windows[:, 1], start, "right")
    counts = np.where(end > start, np.searchsorted(windows[:, 0], end) - first, 0)
    owner = np.repeat(np.arange(len(operations)), counts)
    window = first[owner] + np.arange(len(owner)) - offsets(counts)[owner]
    spans = windows[window].clip(start[owner, None], end[owner, None])
    return times(np.column_stack([operations[owner], spans]))


def _lanes(group: Indices, start: Times, end: Times) -> Indices:
    """Gives each span the lowest lane of its group that is free when it starts."""
    lane = np.zeros(len(group), np.int32)
    order = np.lexsort((end, start, group))
    for members in np.split(order, np.flatnonzero(np.diff(group[order])) + 1):
        busy: list[tuple[int, int]] = []
        free: list[int] = []
        for member in members.tolist():
            while busy and busy[0][0] <= start[member]:
                heappush(free, heappop(busy)[1])
            lane[member] = chosen = heappop(free) if free else len(busy)
            heappush(busy, (end[member], chosen))
    return lane


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
