"""A plan as a workbook: its operations, orders, changes, a list for each machine, and the load."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import numpy as np

from heurion.io.xlsx import Tab, workbook_file
from heurion.problems.shop import lateness, records
from heurion.problems.shop.arrays import NEVER, NONE, Times, indices, times
from heurion.problems.shop.background import Background
from heurion.problems.shop.calendars import open_windows
from heurion.problems.shop.changes import Changes
from heurion.problems.shop.facts import Status
from heurion.problems.shop.formats import plans
from heurion.problems.shop.formats.dates import WEEK
from heurion.problems.shop.formats.schema import USUAL
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import job_ends

MAX_DETAILED = 200_000
"""A plan with more operations is written without the other sheets."""
MAX_WEEKS = 520
ON_THE_FLOOR = ("part", "quantity", "operation")
"""The roles of the user's columns that the machines' lists repeat."""


def as_xlsx(shop: Shop, schedule: Schedule) -> bytes:
    """Returns a whole plan as the content of an xlsx file."""
    background, plan = Background.of(shop), plans.table(shop, schedule)
    own = {*background.columns("jobs"), *background.columns("operations")}
    typed = cache(_typed)
    plan |= {title: list(map(typed, cells)) for title, cells in plan.items() if title in own}
    tabs = [_tab("Plan", plan, hidden=[plans.FINGERPRINT])]
    if shop.operations <= MAX_DETAILED:
        if background.tables or shop.extras:
            tabs += [
                _orders(shop, schedule),
                _machine_lists(shop, schedule, plan),
                _load(shop, schedule),
            ]
        if background.earlier and len(background.earlier.start):
            tabs.insert(2, _changes(shop, schedule))
    return workbook_file(tabs)


def _tab(name: str, columns: Mapping[str, Any], **layout: Any) -> Tab:
    return Tab(name, list(columns), list(zip(*columns.values(), strict=True)), **layout)


def _typed(text: str) -> Any:
    """Returns a cell of the user's as the number or date that it was, where that loses nothing."""
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{0,5}[1-9])?", text):
        return float(text)
    if re.fullmatch(r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}( [0-9:]{5,8})?", text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return moment if moment.hour or moment.minute else moment.date()
    return text


def _hours(shop: Shop, ticks: Any) -> Any:
    """Returns lengths of time in hours, or in the user's unit in a shop without dates."""
    return np.round(ticks / 60, 2) if shop.labels.origin else shop.labels.show(ticks)


def _in_hours(shop: Shop, title: str) -> str:
    return f"{title} (h)" if shop.labels.origin else title


def _orders(shop: Shop, schedule: Schedule) -> Tab:
    """Lists the late orders first, the latest at the top."""
    finish = job_ends(shop, schedule)
    late = np.maximum(finish - shop.due, 0)
    jobs = indices(np.lexsort((finish, -late)))
    columns: dict[str, Any] = {"job": np.array(shop.labels.jobs, object)[jobs]}
    if shop.has_due_dates:
        columns["due"] = plans.due_dates(shop, jobs)
    columns["finish"] = plans.moments(shop, finish[jobs])
    if shop.has_due_dates:
        columns[_in_hours(shop, "late")] = np.where(shop.due < NEVER, _hours(shop, late), None)[
            jobs
        ]
        columns["reason"] = np.array(lateness.reasons(shop, schedule), object)[jobs]
    own = Background.of(shop).columns("jobs")
    plans.add_own_columns(
        columns, {t: np.array(list(map(_typed, c)), object) for t, c in own.items()}, jobs
    )
    return _tab("Orders", columns)


def _machine_lists(shop: Shop, schedule: Schedule, plan: Mapping[str, Any]) -> Tab:
    """Lists what each machine has yet to do, on printed pages of its own."""
    background, order = Background.of(shop), records.by_start(schedule)
    machine = shop.machine[schedule.option[order]]
    is_ahead = (background.status[order] < Status.DONE) & (
        schedule.end[order] >= background.present(shop)
    )
    rows = np.flatnonzero(is_ahead)
    rows = rows[np.argsort(machine[rows] % (shop.machines + 1), kind="stable")]
    ours = ("machine", "start", "end", "job", "operation", "worker", "setup", "due")
    titles = [title for title in ours if title in plan]
    titles += [title for title in plan if title not in ours and USUAL.role(title) in ON_THE_FLOOR]
    columns = {title: np.array(plan[title], object)[rows] for title in titles}
    columns["machine"][machine[rows] == NONE] = "outside"
    return _tab(
        "Machine lists", columns, page_breaks=(np.flatnonzero(np.diff(machine[rows])) + 1).tolist()
    )


def _load(shop: Shop, schedule: Schedule) -> Tab:
    """Lists each work centre's busy and open time from now on, by week if there are dates."""
    labels, background = shop.labels, Background.of(shop)
    now = background.present(shop)
    until = max(int(schedule.end.max()), now + 1)
    edges, weeks = np.array([now, until]), [()]
    if labels.origin:
        monday = labels.origin.date() - timedelta(days=labels.origin.weekday())
        first = (datetime.combine(monday, datetime.min.time()) - labels.origin) // timedelta(
            minutes=1
        )
        edges = np.arange(first, min(until, MAX_WEEKS * WEEK) + WEEK, WEEK).clip(now)
        weeks = [(monday + timedelta(weeks=week),) for week in range(len(edges) - 1)]  # type: ignore[misc]
    centres = background.tables.centres if background.tables else [""] * shop.machines
    machine, setups = shop.machine[schedule.option], schedule.setups(shop)
    by_machine = np.split(
        np.argsort(machine, kind="stable"),
        np.cumsum(np.bincount(machine + 1, minlength=shop.machines + 1)),
    )[1:-1]
    windows = cache(lambda number: open_windows([shop.calendars[number]], int(edges[-1]), now))
    totals: dict[Any, Any] = {}
    for at, own in enumerate(by_machine):
        is_open = windows(shop.machine_calendar[at])
        start, end, limit = (
            _open_by(is_open, each) for each in (schedule.start[own], schedule.end[own], edges)
        )
        busy = np.clip(limit, (start - setups[own]).clip(0)[:, None], end[:, None]).sum(axis=0)
        centre = centres[at] or labels.machines[at]
        totals[centre] = totals.get(centre, 0) + np.diff([busy, limit])
    rows = [
        (
            centre,
            *week,
            *_hours(shop, pair).tolist(),
            round(100 * pair[0] / pair[1]) if pair[1] else None,
        )
        for centre, total in totals.items()
        for week, pair in zip(weeks, total.T, strict=True)
    ]
    header = [
        "work centre",
        *(["week of"] if labels.origin else []),
        _in_hours(shop, "busy"),
        _in_hours(shop, "open"),
        "load (%)",
    ]
    return Tab("Load", header, rows)


def _open_by(windows: Times, moments: Times) -> Times:
    """Returns the time in these windows before each moment."""
    if not len(windows):
        return np.zeros(len(moments), np.int64)
    lengths = np.diff(windows).ravel()
    worked = np.stack([lengths.cumsum() - lengths, lengths.cumsum()], axis=1)
    return times(np.rint(np.interp(moments, windows.ravel(), worked.ravel())))


def _changes(shop: Shop, schedule: Schedule) -> Tab:
    header = ["job", "operation", "change", "before", "after", _in_hours(shop, "later by")]
    return Tab("Changes", header, list(_list_changes(shop, schedule)))


def _list_changes(shop: Shop, schedule: Schedule) -> Iterator[tuple[Any, ...]]:
    """Yields the orders whose finish has changed, the most delayed first, and then the steps."""
    changes, labels = Changes.of(shop, schedule), shop.labels

    def moved(before: Any, after: Any) -> tuple[Any, ...]:
        [later] = plans.moments(shop, np.array([after]))
        if np.isnan(before):
            return None, later, None
        return (
            *plans.moments(shop, np.array([round(before)])),
            later,
            float(_hours(shop, after - before)),
        )

    for job in changes.jobs().tolist():
        was, now = changes.finish_before[job], changes.finish[job]
        what = (
            "new order" if np.isnan(was) else "finishes later" if now > was else "finishes earlier"
        )
        yield labels.jobs[job], None, what, *moved(was, now)
    machines, workers = [*labels.machines, None], [*labels.workers, None]
    earlier, machine = changes.earlier, shop.machine[schedule.option]
    for at in records.by_start(schedule).tolist():
        step = labels.jobs[shop.job[at]], labels.operations[at]
        if changes.other_machine[at]:
            yield *step, "other machine", machines[earlier.machine[at]], machines[machine[at]], None
        if changes.other_worker[at]:
            yield (
                *step,
                "other worker",
                workers[earlier.worker[at]],
                workers[schedule.worker[at]],
                None,
            )
        if changes.other_start[at]:
            was = changes.start_before[at]
            yield (
                *step,
                "new step" if np.isnan(was) else "other start",
                *moved(was, schedule.start[at]),
            )
    for step in Background.of(shop).dropped:
        yield *step, "dropped", None, None, None
