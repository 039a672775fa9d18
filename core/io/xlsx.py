"""Writes tables as a workbook that reads and prints well, and in which text stays text."""

import io
from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import Any

import attrs

from heurion.io.tables import MAX_ROWS

MAX_WIDTH = 60
"""Of a column, in characters."""
SAMPLE_ROWS = 300
"""The rows from which the columns' widths are taken."""
MAX_PAGE_BREAKS = 1023

_DAY_ZERO, _DAY = datetime(1899, 12, 30), timedelta(days=1)
_FORMATS = {datetime: "ddd yyyy-mm-dd hh:mm", date: "yyyy-mm-dd", time: "hh:mm"}
_HEADING = {"bold": True, "bottom": 1, "bg_color": "#E8EDF2", "quote_prefix": True}
_WIDTHS = {datetime: 20, date: 10, time: 5}


@attrs.frozen
class Tab:
    """One sheet. A cell is None, text, a number, a date or a time of day."""

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    page_breaks: Sequence[int] = ()
    """The rows, from 0, that begin a printed page."""
    hidden: Collection[str] = ()
    """The titles of columns that are for programs only."""


def workbook_file(tabs: Iterable[Tab]) -> bytes:
    """Returns the content of an xlsx file. A tab that is too long goes on as `Name 2`."""
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        formats = {
            kind: book.add_format({"num_format": code, "align": "left"})
            for kind, code in _FORMATS.items()
        }
        formats[str] = book.add_format({"quote_prefix": True})  # text now, and after an edit
        heading = book.add_format(_HEADING)
        for tab in tabs:
            for page, first in enumerate(range(0, len(tab.rows) or 1, MAX_ROWS - 1), 1):
                sheet = book.add_worksheet(tab.name if page == 1 else f"{tab.name} {page}")
                rows = tab.rows[first : first + MAX_ROWS - 1]
                _lay_out(sheet, tab, rows)
                for column, title in enumerate(tab.header):
                    sheet.write_string(0, column, _plain(title), heading)
                _fill(sheet, rows, formats)
    return content.getvalue()


def _lay_out(sheet: Any, tab: Tab, rows: Sequence[Sequence[Any]]) -> None:
    sample = rows[:: len(rows) // SAMPLE_ROWS + 1]
    for column, (title, *cells) in enumerate(zip(tab.header, *sample, strict=True)):
        widths = (_WIDTHS.get(type(cell)) or len(str(cell)) for cell in cells)
        limit = MAX_WIDTH if column < len(tab.header) - 1 else 2 * MAX_WIDTH
        width = min(max([len(title) + 2, *widths]) + 2, limit)
        sheet.set_column(column, column, width, None, {"hidden": title in tab.hidden})
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows), len(tab.header) - 1)
    sheet.set_landscape()
    sheet.set_paper(9)  # A4
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
    sheet.hide_gridlines(0)  # which prints them
    sheet.set_footer("&L&A&R&P / &N")
    sheet.set_h_pagebreaks([row + 1 for row in islice(tab.page_breaks, MAX_PAGE_BREAKS)])


def _fill(sheet: Any, rows: Sequence[Sequence[Any]], formats: dict[type, Any]) -> None:
    for line, row in enumerate(rows, 1):
        for column, cell in enumerate(row):
            if (kind := type(cell)) is str:
                if cell[:1].isalnum():
                    sheet.write_string(line, column, cell)
                elif cell:
                    sheet.write_string(line, column, _plain(cell), formats[str])
            elif kind is datetime:  # which is far quicker as a number
                sheet.write_number(line, column, (cell - _DAY_ZERO) / _DAY, formats[kind])
            elif kind in _FORMATS:
                sheet.write_datetime(line, column, cell, formats[kind])
            elif cell is not None:
                sheet.write_number(line, column, cell)


def _plain(text: str) -> str:
    """XlsxWriter takes a text between `<r>` and `</r>` for markup."""
    return f"{text} " if text.endswith("</r>") else text
