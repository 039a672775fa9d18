"""Finds the tables on a file's sheets, each by its header."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from heurion.io.files import Source
from heurion.io.tables import SAMPLE_WIDTH, Row, Sheet, first_lines, is_workbook, sheets
from heurion.problems.shop.formats import columns
from heurion.problems.shop.formats.tables import MAX_CELLS, Table
from heurion.problems.shop.validation import MAX_OPERATIONS

MAX_LINES = MAX_OPERATIONS
TOTAL = re.compile(r"(grand |sub)?(totals?|sum):?", re.IGNORECASE)
UNIT = re.compile(rf"[(\[][^\d]*[)\]]|{columns.UNITS}|-", re.IGNORECASE)
NAMES = ("job", "operation", "machine", "from", "to")


def sheets_of(source: Source) -> list[Sheet]:
    if is_workbook(source):
        return sheets(source)
    if not source.utf8 or source.utf8.isspace():
        raise source.error("the file is empty")
    if (lines := source.utf8.count(b"\n")) > MAX_LINES:
        raise source.error(f"the table exceeds the limit of {MAX_LINES:,} lines")
    [sheet] = sheets(source, columns.looks_like_header)
    if _count_cells(source, lines, sheet.delimiter or ",") > MAX_CELLS:
        raise source.error(f"the table exceeds the limit of {MAX_CELLS:,} cells")
    return [sheet]


def _count_cells(source: Source, lines: int, delimiter: str) -> int:
    """Without parsing, so that a refusal is quick. A short row counts as wide as the header."""
    headers = (
        line for line in first_lines(source) if columns.looks_like_header(line[:SAMPLE_WIDTH])
    )
    header = next(headers, "")
    if delimiter == " ":  # a run of spaces is one delimiter
        return lines * len(header.split())
    return lines + max(lines * header.count(delimiter), source.utf8.count(delimiter.encode()))


def split(sheet: Sheet) -> list[Table]:
    """The tables on a sheet, one below the other. Titles, notes and totals are left out."""
    tables: list[Table] = []
    lone: list[Row] = []  # rows of one cell: a title if a header follows, or else a fault
    above: Row | None = None
    for line, cells in sheet.rows():
        if kind := columns.kind_of_header(cells):
            if above and not tables and _could_be_row(above[1], cells):
                cause = "this row stands above its header; was the header sorted with the rows?"
                raise sheet.error(cause, above[0])
            lone.clear()
            if tables and _repeats(cells, tables[-1].titles):
                _note_units(tables[-1], cells)
            else:
                tables.append(Table(kind, sheet, line, cells))
        elif not tables:
            above = line, cells
        elif "" in cells and _is_aside(cells, tables[-1].titles):
            _note_units(tables[-1], cells)
        elif len(cells) - cells.count("") == 1:
            if not _is_note("".join(cells)):
                lone.append((line, cells))
        else:
            for row in lone:
                tables[-1].append(*row)
            lone.clear()
            tables[-1].append(line, cells)
    for row in lone:
        tables[-1].append(*row)
    return tables


def _could_be_row(cells: Sequence[str], titles: Sequence[str]) -> bool:
    """Whether it has an operation's names and a time where this header wants them."""
    under = dict(zip(map(columns.role, titles), cells, strict=False))
    step = under.get("step") or under.get("operation", "")
    time = under.get("duration") or under.get("start", "")
    is_named = all(map(under.get, ("job", "machine")))
    return is_named and any(map(str.isdigit, step)) and bool(re.fullmatch(r"[\d.,]+", time))


def _repeats(cells: Sequence[str], titles: Sequence[str]) -> bool:
    """A header may stand on each page, or be merged into the row of units below it."""
    pairs = zip_longest(cells, titles, fillvalue="")
    return all(cell == title or UNIT.fullmatch(cell) for cell, title in pairs)


def _is_aside(cells: Sequence[str], titles: Sequence[str]) -> bool:
    """A row such as `Total,,,197` or `,,,(min)`, which lacks a name that any real row has."""
    roles = map(columns.role, titles)
    named = [cell for cell, role in zip(cells, roles, strict=False) if role in NAMES]
    filled = list(filter(None, cells))
    is_total = TOTAL.fullmatch(filled[0]) or TOTAL.fullmatch("".join(named))
    return not all(named) and bool(is_total or all(map(UNIT.fullmatch, filled)))


def _note_units(table: Table, cells: Sequence[str]) -> None:
    table.units |= {at: cell for at, cell in enumerate(cells) if UNIT.fullmatch(cell)}


def _is_note(text: str) -> bool:
    """A comment, a rule or a sentence, as opposed to a row that is cut short or not split."""
    is_sentence = text.count(" ") > 1 and not re.search(r"[\t;,|]\s*[\d.]+\s*([\t;,|]|$)", text)
    return is_sentence or text[0] in "#*`" or not text.strip("-=_")
