"""A plan as a workbook: its operations, orders, changes, a list for each machine, and the load."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from math import isnan
from typing import Any

import numpy as np

from heurion.io.xlsx import Tab, workbook_file
from heurion.problems.shop.arrays import NEVER, NONE, Floats, Times, indices, times
from heurion.problems.shop.display import lateness
from heurion.problems.shop.display.changes import Changes
from heurion.problems.shop.display.load import load_by_centre
from heurion.problems.shop.formats.cells.dates import DAY, WEEK
from heurion.problems.shop.formats.plans import table as plan_table
from heurion.problems.shop.formats.tables.schema import USUAL
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import job_ends
from heurion.problems.shop.replanning.background import Background
from heurion.problems.shop.replanning.facts import Status

MAX_DETAILED = 200_000
"""A plan with more operations is written without the other sheets."""
MAX_WEEKS = 520
OURS = ("machine", "start", "end", "job", "operation", "worker", "setup", "due")
"""The plan's own columns, in the order that the machines' lists have."""
ON_THE_FLOOR = ("part", "quantity", "operation")
"""The roles of the user's columns that the machines' lists repeat."""


def as_xlsx(shop: Shop, schedule: Schedule) -> bytes:
    """Returns a whole plan as the content of an xlsx file."""
    background, plan = Background.of(shop), plan_table.table(shop, schedule)
    own = {*background.columns("jobs"), *background.columns("operations")} - {*OURS, "status"}
    plan |= {title: _typed(plan[title]) for title in own & plan.keys()}
    tabs = [_tab("Plan", plan, hidden=[plan_table.FINGERPRINT])]
    if shop.operations <= MAX_DETAILED:
        if background.tables or shop.extras:
            tabs.append(_orders(shop, schedule))
            tabs.append(_machine_lists(shop, schedule, plan))
            tabs.append(_load(shop, schedule))
        if background.earlier:
            tabs.insert(2, _changes(shop, schedule))
    return workbook_file(tabs)


def _tab(name: str, columns: Mapping[str, Any], **layout: Any) -> Tab:
    return Tab(name, list(columns), list(zip(*columns.values(), strict=True)), **layout)


def _typed(texts: Any) -> Any:
    """Returns the user's cells as numbers and dates again, where that loses nothing."""
    values = {text: _value(text) for text in set(texts)}
    return np.array([values[text] for text in texts], object)


def _value(text: str) -> Any:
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
        columns["due"] = plan_table.due_dates(shop, jobs)
    columns["finish"] = plan_table.moments(shop, finish[jobs])
    if shop.has_due_dates:
        hours = _hours(shop, late).astype(object)
        hours[shop.due == NEVER] = None
        columns[_in_hours(shop, "late")] = hours[jobs]
        columns["reason"] = np.array(lateness.reasons(shop, schedule), object)[jobs]
    own = {title: _typed(cells) for title, cells in Background.of(shop).columns("jobs").items()}
    plan_table.add_own_columns(columns, own, jobs)
    return _tab("Orders", columns)


def _machine_lists(shop: Shop, schedule: Schedule, plan: Mapping[str, Any]) -> Tab:
    """Lists what each machine has yet to do, on printed pages of its own."""
    background, order = Background.of(shop), schedule.sorted_by(schedule.start)
    machine = shop.machine[schedule.option[order]]
    is_ahead = (background.status < Status.DONE) & (schedule.end >= background.present(shop))
    rows = np.flatnonzero(is_ahead[order])
    rows = rows[np.argsort(machine[rows] % (shop.machines + 1), kind="stable")]
    titles = [title for title in OURS if title in plan]
    titles += [title for title in plan if title not in OURS and USUAL.role(title) in ON_THE_FLOOR]
    columns = {title: np.array(plan[title], object)[rows] for title in titles}
    columns["machine"][machine[rows] == NONE] = "outside"
    breaks = np.flatnonzero(np.diff(machine[rows])) + 1
    return _tab("Machine lists", columns, page_breaks=breaks.tolist())


def _load(shop: Shop, schedule: Schedule) -> Tab:
    """Lists each work centre's busy and open time from now on, by week if there are dates."""
    now, origin = Background.of(shop).present(shop), shop.labels.origin
    edges = np.array([now, max(schedule.end.max(), now + 1)])
    if origin:
        monday = -(origin.weekday() * DAY + origin.hour * 60 + origin.minute)
        edges = np.arange(monday, min(edges[1], MAX_WEEKS * WEEK) + WEEK, WEEK)
    load = load_by_centre(shop, schedule, edges.clip(now))
    busy, is_open = np.concatenate([np.empty((0, 2), np.int64), *load.values()]).T
    columns: dict[str, Any] = {"work centre": [centre for centre in load for _ in edges[1:]]}
    if origin:
        weeks = [monday.date() for monday in plan_table.moments(shop, edges[:-1])]
        columns["week of"] = weeks * len(load)
    columns[_in_hours(shop, "busy")] = _hours(shop, busy)
    columns[_in_hours(shop, "open")] = _hours(shop, is_open)
    columns["load (%)"] = np.rint(100.0 * busy / np.maximum(is_open, 1))
    return _tab("Load", columns)


def _changes(shop: Shop, schedule: Schedule) -> Tab:
    """Lists the orders whose finish has changed, the most delayed first, and then the steps."""
    changes, labels = Changes(shop, schedule), shop.labels
    rows: list[tuple[Any, ...]] = []

    def moved(before: Floats, after: Times) -> list[tuple[Any, ...]]:
        was = plan_table.moments(shop, times(np.nan_to_num(before)))
        now, later = plan_table.moments(shop, after), _hours(shop, after - before).tolist()
        cells = zip(was, now, later, strict=True)
        return [(None, new, None) if isnan(by) else (old, new, by) for old, new, by in cells]

    finish = moved(changes.finish_before, changes.finish)
    for job in changes.jobs().tolist():
        later = finish[job][2]
        is_later = changes.finish[job] > changes.finish_before[job]
        what = "new order" if later is None else f"finishes {'later' if is_later else 'earlier'}"
        if changes.finish[job] > shop.due[job]:
            what += ", past its due date"
        rows.append((labels.jobs[job], None, what, *finish[job]))
    start, earlier = moved(changes.start_before, schedule.start), changes.earlier
    machines, workers = [*labels.machines, None], [*labels.workers, None]
    machine, worker = shop.machine[schedule.option], schedule.worker
    for at in schedule.sorted_by(schedule.start).tolist():
        step = labels.jobs[shop.job[at]], labels.operations[at]
        if changes.other_machine[at]:
            old, new = machines[earlier.machine[at]], machines[machine[at]]
            rows.append((*step, "other machine", old, new, None))
        if changes.other_worker[at]:
            old, new = workers[earlier.worker[at]], workers[worker[at]]
            rows.append((*step, "other worker", old, new, None))
        if changes.other_start[at]:
            rows.append((*step, "new step" if start[at][0] is None else "other start", *start[at]))
    rows += [(*step, "dropped", None, None, None) for step in Background.of(shop).dropped]
    header = ["job", "operation", "change", "before", "after", _in_hours(shop, "later by")]
    return Tab("Changes", header, rows)
