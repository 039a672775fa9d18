"""Stops the run for columns and sheets that are not understood, if what they hold could matter."""

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from itertools import islice

from heurion.errors import InputError
from heurion.io.cells import MISSING
from heurion.io.columns import Column
from heurion.io.headers import key
from heurion.io.numbers import TIME_UNITS, is_number
from heurion.io.tables import Sheet
from heurion.problems.shop.formats.cells.dates import is_date
from heurion.problems.shop.formats.cells.names import listed
from heurion.problems.shop.formats.cells.words import STATUSES, YES_OR_NO
from heurion.problems.shop.formats.tables.notes import Notes
from heurion.problems.shop.formats.tables.roles import ShopTable
from heurion.problems.shop.formats.tables.schema import KINDS, SHEET_NAMES, Schema
from heurion.problems.shop.replanning.facts import Status

SAMPLE = 200
"""The distinct cells by which a column is judged, and the rows by which a sheet is."""
BINDING = ("calendar", "attendance", "operator", "parent", "priority", "status", "pinned", "due")
"""The roles that would change the plan even where their cells are words."""
SCOPED = ("exceptions", "operators", "setups")
"""The kinds of table whose rows hold for all machines, unless they name some."""

_AMOUNT = re.compile(
    rf"\d+:\d\d(:\d\d)?|[\d.,]+ ?({TIME_UNITS}|%|pcs?|pieces?|units?|ea|each)", re.IGNORECASE
)
_AFTER_A_NAME = re.compile(r" ?[,;|/+&]| and ")


def guard(tables: Sequence[ShopTable], headless: Iterable[Sheet], notes: Notes) -> None:
    """Notes each spare column and sheet as a fault or as unused. One option waives all faults."""

    def names(*roles: str) -> set[str]:
        return {text for table in tables for role in roles for text in table[role].texts if text}

    concerns: dict[InputError, str] = {}
    jobs, resources = names("job"), names("machine", "centre", "operator")
    for table in tables:
        for column in table.spare:
            name = column.title or f"column {table.table.columns.index(column) + 1}"
            held = _concern(column, table, notes.schema, jobs) or _scope(column, table, resources)
            if held and not notes.ignores(name):
                what = f"the column {name!r}" if column.title else name
                concerns[table.table.error(f"{what} holds {held}")] = name
            elif column.title:
                notes.unused.append(repr(name))
    known = {name for name in names("job", "part", "machine", "centre") if not is_number(name)}
    for sheet in headless:
        cells = {cell for _, row in islice(sheet.rows(), SAMPLE) for cell in row}
        if not sheet.name:
            cause = "found no header; use the manual's titles, or map yours with problem.columns"
            notes.faults.add(sheet.error(cause))
        elif SHEET_NAMES.role(sheet.name) not in (None, "plan") or cells & known:
            concerns[sheet.error("this sheet has no header that says what it holds")] = sheet.name
        else:
            notes.unused.append(f"sheet {sheet.name!r}")
    for error in concerns:
        notes.faults.add(error)
    if concerns:
        notes.faults.advice = (
            "What is not understood could change the plan. Give it a title that Heurion knows, map"
            f" it with problem.columns, or plan without it: {notes.waiver(*concerns.values())}"
        )


def _concern(column: Column, table: ShopTable, schema: Schema, jobs: set[str]) -> str | None:
    """Says what a spare column holds that could change the plan, or returns None for plain text."""
    texts = [text for text in column.texts[:SAMPLE] if text.lower() not in MISSING]
    if not texts or _counts_rows(column):
        return None
    if not column.title:
        return f"{texts[0][:40]!r} below no title"
    if held := _content(column, texts, table["job"], jobs):
        return held
    units = {text[0].lower() for text in texts if re.fullmatch(TIME_UNITS, text, re.IGNORECASE)}
    if len(units) > 1 and (max(map(len, texts)) > 1 or "unit" in column.title.lower()):
        return "several units of time"
    role, usable = schema.role(column.title), KINDS[table.kind].roles
    if role in BINDING and role not in usable:
        return f"what a table of {table.kind} cannot give"
    slips = [] if role else get_close_matches(key(column.title), usable, n=1, cutoff=0.85)
    return f"what may be meant as {slips[0]!r}" if slips else None


def _content(column: Column, texts: list[str], own_job: Column, jobs: set[str]) -> str | None:
    """Says whether the sampled `texts` are dates, numbers, other jobs' names or statuses."""

    def mostly(test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(text)) for text in texts) >= len(texts)

    def first_name(text: str) -> str:
        """Returns A of `A, B` or of `A/10`."""
        return text if text in jobs else _AFTER_A_NAME.split(text)[0]

    if column.read() == own_job.read():
        return None
    # One full date is enough among words such as "asap", and others may lack their year.
    has_full_date = any(re.search(r"20\d\d", text) and is_date(text) for text in texts)
    if has_full_date or mostly(lambda text: is_date(text) or is_date(f"{text} 2000")):
        return "dates"
    if mostly(lambda text: is_number(text) or _AMOUNT.fullmatch(text)):
        return "numbers"
    if mostly(lambda text: first_name(text) in jobs) and column.read(first_name) != own_job.read():
        return "names of jobs"
    # A column titled Completed may say only yes or no.
    words = [*texts, column.title] if mostly(lambda text: key(text) in YES_OR_NO) else texts
    ends_work = any(STATUSES.get(key(word), Status.OPEN) >= Status.DONE for word in words)
    if ends_work and mostly(lambda text: key(text) in STATUSES or key(text) in YES_OR_NO):
        return "statuses"
    return None


def _scope(column: Column, table: ShopTable, resources: set[str]) -> str | None:
    """Tells a column that says whom a row is for, without which the row would hold for all."""
    if table.kind not in SCOPED or "machine" in table or "centre" in table:
        return None
    named = (name for text in column.texts[:SAMPLE] for name in (text, *listed(text)))
    return None if resources.isdisjoint(named) else "names of machines or operators"


def _counts_rows(column: Column) -> bool:
    """Tells a first column that numbers the rows, as pandas writes one."""
    is_index = key(column.title) in ("", "unnamed0", "index", "id", "no", "row", "line")
    is_distinct = len(column.texts) == len(column.codes) and all(map(str.isdigit, column.texts))
    return is_index and is_distinct and column is column.table.columns[0]
