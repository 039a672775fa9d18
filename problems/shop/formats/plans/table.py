"""A schedule as a table for people, and back."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np

from heurion.io.cells import cell_text
from heurion.io.columns import Column, Table
from heurion.io.files import Source
from heurion.io.headers import key
from heurion.io.numbers import is_number
from heurion.io.spreadsheets import csv_file, unguarded
from heurion.problems.shop import records
from heurion.problems.shop.arrays import MAX_HORIZON, NEVER, Indices
from heurion.problems.shop.formats.cells.dates import is_day_first, read_date
from heurion.problems.shop.formats.cells.faults import Faults
from heurion.problems.shop.formats.cells.names import require_intact
from heurion.problems.shop.formats.tables.notes import Notes
from heurion.problems.shop.formats.tables.roles import ShopTable, assign
from heurion.problems.shop.formats.tables.schema import KINDS, USUAL
from heurion.problems.shop.formats.tables.sheets import parse_sheets
from heurion.problems.shop.labels import Labels
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.replanning.background import Background
from heurion.problems.shop.replanning.earlier_plan import PlanRows
from heurion.problems.shop.replanning.facts import Status

FINGERPRINT = "fingerprint"
TIMES = ("start", "end", "setup", "due")


def table(shop: Shop, schedule: Schedule) -> dict[str, Any]:
    """Returns a whole plan's columns by title, with its rows by start. Dates are `datetime`s."""
    background, order = Background.of(shop), schedule.sorted_by(schedule.start)
    job, operation, machine, _, _, worker = zip(*records.listed(shop, schedule), strict=True)
    columns: dict[str, Any] = {"job": job, "operation": operation, "machine": machine}
    if shop.workers:
        columns["worker"] = worker
    columns["start"] = moments(shop, schedule.start[order])
    columns["end"] = moments(shop, schedule.end[order])
    if shop.has_setups:
        columns["setup"] = shop.labels.show(schedule.setups(shop)[order]).tolist()
    fingerprint = background.tables.fingerprint if background.tables else ""
    if fingerprint or background.status.any():
        words = [None, *(Status(each).name.lower() for each in range(1, Status.DONE + 1))]
        columns["status"] = np.array(words, object)[background.status[order]]
    if shop.has_due_dates:
        columns["due"] = due_dates(shop, shop.job[order])
    add_own_columns(columns, background.columns("jobs"), shop.job[order])
    add_own_columns(columns, background.columns("operations"), order)
    if fingerprint:
        columns[FINGERPRINT] = [fingerprint] + [None] * (len(order) - 1)
    return columns


def moments(shop: Shop, ticks: Any) -> list[Any]:
    """Returns points in time as `datetime`s, or as numbers in a shop without dates."""
    if shop.labels.origin is None:
        return shop.labels.show(ticks).tolist()  # type: ignore[no-any-return]
    return (np.datetime64(shop.labels.origin, "m") + ticks).tolist()  # type: ignore[no-any-return]


def due_dates(shop: Shop, jobs: Indices) -> Any:
    """Returns these jobs' due dates, or None. The end of a day is given as that day."""
    has_due = shop.due < NEVER
    shown = moments(shop, np.where(has_due, shop.due, 0))
    if shop.labels.origin:
        shown = [due if due.hour or due.minute else due.date() - timedelta(days=1) for due in shown]
    return np.array([*shown, None], object)[np.where(has_due[jobs], jobs, -1)]


def add_own_columns(columns: dict[str, Any], own: Mapping[str, Any], rows: Indices) -> None:
    """Adds the user's columns, under titles that cannot be taken for the plan's."""
    for title, cells in own.items():
        is_taken = key(title) in set(map(key, columns)) or is_number(title)
        has_role = USUAL.role(title) in KINDS["plan"].roles and not key(title).endswith("name")
        columns[f"{title} as given" if is_taken or has_role else title] = cells[rows]


def as_csv(shop: Shop, schedule: Schedule) -> bytes:
    """Returns a whole plan as the content of a CSV file."""

    def cell(value: Any) -> Any:
        if isinstance(value, datetime):
            return value.isoformat(timespec="minutes")
        return Decimal(cell_text(value)) if isinstance(value, float) else value

    columns = table(shop, schedule)
    if shop.labels.origin or shop.labels.decimals:
        columns |= {title: map(cell, columns[title]) for title in TIMES if title in columns}
    return csv_file(chain([columns], zip(*columns.values(), strict=True)))


def read(source: Source, labels: Labels, day_first: bool | None) -> PlanRows:
    """Returns the rows of a plan that `table` wrote, or that a planner has edited or typed."""
    notes = Notes()
    rows: list[records.Record] = []
    statuses: list[int] = []
    fingerprints: set[str] = set()
    for found in _plan_tables(source, notes.faults):
        if (plan := assign("plan", found, notes)) is not None:
            rows += _records(plan, labels, day_first)
            statuses += np.nan_to_num(plan.statuses()).astype(int).tolist()
            fingerprints |= set(plan[FINGERPRINT].texts) - {""}
    notes.faults.stop_if_any()
    return PlanRows(rows, statuses, fingerprints.pop() if len(fingerprints) == 1 else None)


def _records(plan: ShopTable, labels: Labels, day_first: bool | None) -> Any:
    def names(column: Column) -> list[str | None]:
        plan.faults.parse(column, require_intact)
        is_guarded = bool(column.table.sheet.delimiter)
        return column.read(lambda text: (unguarded(text) if is_guarded else text) or None)

    job, operation = (names(plan.filled(role)) for role in ("job", "operation"))
    start, end = _times(plan, labels.origin, day_first)
    # In a shop with no workers, a column of operators is the planner's own note.
    worker = names(plan["operator"]) if labels.workers else [None] * len(plan)
    return zip(job, operation, names(plan["machine"]), start, end, worker, strict=True)


def _plan_tables(source: Source, faults: Faults) -> list[Table]:
    """Returns the tables on the sheets called Plan, or else all that look like a plan."""
    sheets = parse_sheets(source, USUAL, only=re.compile(r"plan( \d+)?", re.IGNORECASE))
    found = []
    for parsed in sheets:
        for _, each in parsed.tables:
            roles = set(map(USUAL.role, each.titles))
            if {"job", "start"} <= roles and roles & {"operation", "step"}:
                found.append(each)
                for error in parsed.errors:
                    faults.add(error)
    if not found:
        raise source.error(
            "this is neither a result file (.json) nor a plan with the columns job, operation,"
            " machine and start"
        )
    return found


def _times(plan: ShopTable, origin: datetime | None, day_first: bool | None) -> list[Any]:
    """Returns the starts and the ends in the user's unit, which with dates is minutes from now."""
    texts = plan.filled("start").texts + plan["end"].texts
    numbers = plan.table.numbers(texts)
    day_first = is_day_first(texts) if day_first is None and origin else day_first

    def parse(text: str) -> float | None:
        if origin:
            return (read_date(text, day_first, origin)[0] - origin) / timedelta(minutes=1)
        if (value := numbers.read(text)) is None:
            raise ValueError("is not a number")
        if abs(value) > MAX_HORIZON:
            raise ValueError("is too large")
        return float(value)

    return [plan.faults.read(plan[role], parse) for role in ("start", "end")]
