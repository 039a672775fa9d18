"""A schedule as a table for people, in CSV or xlsx, and back."""

import io
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from heurion.io.cells import cell_text
from heurion.io.files import Source
from heurion.io.spreadsheets import csv_file, unguarded
from heurion.io.tables import MAX_ROWS
from heurion.problems.shop.formats import columns
from heurion.problems.shop.formats.quantities import decimals_of
from heurion.problems.shop.formats.sheets import sheets_of, split
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.records import FIELDS, Record, by_start, listed


def as_csv(shop: Shop, schedule: Schedule) -> bytes:
    def cell(value: Any) -> Any:
        return cell_text(value) if isinstance(value, float) else value

    header, rows = _table(shop, schedule)
    return csv_file(chain([header], (map(cell, row) for row in rows)))


def as_xlsx(shop: Shop, schedule: Schedule) -> bytes:
    import openpyxl

    def cell(value: Any) -> Any:
        if isinstance(value, str) and not value[:1].isalnum():
            value = openpyxl.cell.WriteOnlyCell(sheet, value)
            value.data_type, value.quotePrefix = "s", True  # text now, and after an edit
        return value

    header, rows = _table(shop, schedule)
    workbook = openpyxl.Workbook(write_only=True)
    for page, done in enumerate(range(0, shop.operations, MAX_ROWS - 1), 1):
        sheet = workbook.create_sheet("Plan" if page == 1 else f"Plan {page}")
        sheet.freeze_panes = "A2"
        last_row = min(shop.operations - done + 1, MAX_ROWS)
        sheet.auto_filter.ref = f"A1:{'ABCDEF'[len(header) - 1]}{last_row}"
        named = (shop.labels.jobs, shop.labels.operations, shop.labels.machines)
        for letter, names in zip("ABC", named, strict=True):
            longest = max(len(str(name)) for name in names)
            sheet.column_dimensions[letter].width = min(max(longest + 2, 12), 50)
        sheet.append(header)
        for row in islice(rows, MAX_ROWS - 1):
            sheet.append(list(map(cell, row)))
    out = io.BytesIO()
    workbook.save(out)
    return out.getvalue()


WRITERS = {".csv": as_csv, ".xlsx": as_xlsx}


def _table(shop: Shop, schedule: Schedule) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """With setups, a last column has the time that the machine needs before each operation."""
    records = (row[:5] for row in listed(shop, schedule))
    if not shop.has_setups:
        return list(FIELDS[:5]), records
    shown = shop.labels.show(schedule.setups(shop)[by_start(schedule)]).tolist()
    return [*FIELDS[:5], "setup"], (
        (*row, setup) for row, setup in zip(records, shown, strict=True)
    )


def read(source: Source) -> list[Record]:
    """A plan's rows. Without a column `end`, that is None."""
    tables = [
        table
        for sheet in sheets_of(source)
        for table in split(sheet)
        if table.kind in ("plan", "operations") and "start" in map(columns.role, table.titles)
    ]
    if not tables:
        raise source.error(
            "this is neither a result file (.json) nor a plan with the columns job, operation,"
            " machine and start"
        )
    records: list[Record] = []
    for table in tables:
        roles, _ = table.assign("plan", table.columns)
        fields: list[list[Any]] = []
        for column in (roles[role].filled().intact() for role in FIELDS[:3]):
            names = list(map(unguarded, column.texts)) if table.sheet.delimiter else column.texts
            fields.append(column.cells(names))
        times = [roles[role] for role in FIELDS[3:5] if role in roles]
        roles["start"].filled()
        for column in times:
            values = decimals_of(column, times)
            fields.append(column.cells([None if v is None else float(v) for v in values]))
        fields += [[None] * len(table)] * (len(FIELDS) - len(fields))
        records += zip(*fields, strict=True)
    return records
