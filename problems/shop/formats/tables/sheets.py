"""Finds the tables on a file's sheets, each by its header."""

import re
from collections.abc import Sequence
from itertools import zip_longest

import attrs

from heurion.errors import InputError
from heurion.io.columns import MAX_CELLS, Table
from heurion.io.files import Source
from heurion.io.headers import split_unit
from heurion.io.numbers import TIME_UNITS, is_number
from heurion.io.tables import SAMPLE_WIDTH, Row, Sheet, first_lines, is_workbook, sheets
from heurion.problems.shop.formats.cells.faults import MAX_ALIKE
from heurion.problems.shop.formats.tables.schema import Schema
from heurion.problems.shop.validation import MAX_OPERATIONS

MAX_LINES = MAX_OPERATIONS
TOTAL = re.compile(r"(grand |sub)?(totals?|sum):?", re.IGNORECASE)
UNIT = re.compile(rf"[(\[][^\d]*[)\]]|({TIME_UNITS})(/\w+)?|-", re.IGNORECASE)
NAMES = ("job", "part", "operation", "machine", "centre", "from", "to")


@attrs.define
class ParsedSheet:
    """What was found on a sheet."""

    sheet: Sheet
    tables: list[tuple[str, Table]] = attrs.field(factory=list)
    """Each with its kind."""
    skipped: list[int] = attrs.field(factory=list)
    """The lines below a header that hold notes or totals."""
    errors: list[InputError] = attrs.field(factory=list)
    """These count only if the user does not have the sheet ignored."""
    name: str = ""
    """The sheet's, or that of the option that named the file."""


def parse_sheets(
    source: Source, schema: Schema, name: str = "", only: re.Pattern[str] | None = None
) -> list[ParsedSheet]:
    """Returns the tables on each sheet of a workbook, or in a text file.

    `name` says what the file is meant to hold. If some sheets' names match `only`, the others are
    left unread.
    """
    if is_workbook(source):
        found = sheets(source)
        chosen = [sheet for sheet in found if only and only.fullmatch(sheet.name)]
        name = "" if found[1:] else name
        return [_Splitter(sheet, schema, name or sheet.name).parse() for sheet in chosen or found]
    if not source.utf8 or source.utf8.isspace():
        raise source.error("the file is empty")
    if (lines := source.utf8.count(b"\n")) > MAX_LINES:
        raise source.error(f"the table exceeds the limit of {MAX_LINES:,} lines")
    [sheet] = sheets(source, lambda line: bool(schema.kind_of_line(line)))
    # Counted without parsing, so that a refusal is quick. A short row is as wide as the header.
    header = next((x for x in first_lines(source) if schema.kind_of_line(x[:SAMPLE_WIDTH])), "")
    if (delimiter := sheet.delimiter or ",") == " ":  # a run of spaces is one delimiter
        cells = lines * len(header.split())
    else:
        cells = lines + max(lines * header.count(delimiter), source.utf8.count(delimiter.encode()))
    if cells > MAX_CELLS:
        raise source.error(f"the table exceeds the limit of {MAX_CELLS:,} cells")
    return [_Splitter(sheet, schema, name).parse()]


def loose_table(sheet: Sheet, least: int = 2) -> Table | None:
    """Returns the rows of a sheet with no known header, below its first row of several cells.

    If it has no such row, a first row of `least` cells will do.
    """
    for width in range(2, least - 1, -1):
        rows = sheet.rows()
        for line, header in rows:
            if sum(map(bool, header)) >= width:
                table = Table(sheet, line, header)
                for line, cells in rows:
                    table.append(line, cells[: len(header)])
                return table
    return None


class _Splitter:
    """Finds the tables that stand one below the other. Titles, notes and totals are left out."""

    def __init__(self, sheet: Sheet, schema: Schema, name: str) -> None:
        self._sheet, self._schema, self._parsed = sheet, schema, ParsedSheet(sheet, name=name)
        self._lone: list[Row] = []
        """Rows of one cell: titles if a header follows, or else notes or faults."""
        self._above: Row = (0, [])
        """The last row of several cells."""

    def parse(self) -> ParsedSheet:
        """Reads the sheet."""
        parsed, schema = self._parsed, self._schema
        kind, table = "", None
        try:
            for line, cells in self._sheet.rows():
                last_line, above = self._above
                is_top = table is None or line > last_line + 1 or len(cells) != len(above)
                # Where a row is a whole job, a total may fill all of its cells.
                may_be_aside = "" in cells or kind == "orders"
                if begins := schema.kind_of(cells, parsed.name, is_top=is_top):
                    kind, table = self._begin(begins, line, cells)
                elif table is not None and may_be_aside and _is_aside(cells, table.titles, schema):
                    if not _note_units(table, cells, schema):
                        parsed.skipped.append(line)
                elif len(cells) - cells.count("") == 1:
                    self._lone += [] if table is None else [(line, cells)]
                    continue
                elif table is not None:
                    self._settle_lone_rows()
                    self._append(line, cells)
                self._above = line, cells
            self._settle_lone_rows()
        except InputError as error:
            parsed.errors.append(error)
        return parsed

    def _begin(self, kind: str, line: int, header: list[str]) -> tuple[str, Table]:
        tables = self._parsed.tables
        self._settle_lone_rows(are_titles=True)
        if not tables and _could_be_row(self._above[1], header, self._schema):
            cause = "this row stands above its header; was the header sorted with the rows?"
            raise self._sheet.error(cause, self._above[0])
        if tables and _repeats(header, tables[-1][1].titles):
            _note_units(tables[-1][1], header, self._schema)
        else:
            tables.append((kind, Table(self._sheet, line, list(header))))
        return tables[-1]

    def _append(self, line: int, cells: list[str]) -> None:
        try:
            self._parsed.tables[-1][1].append(line, cells)
        except InputError as error:
            if len(self._parsed.errors) >= MAX_ALIKE:
                raise
            self._parsed.errors.append(error)

    def _settle_lone_rows(self, *, are_titles: bool = False) -> None:
        for line, cells in self._lone:
            text = "".join(cells)
            if _is_unsplit(text, self._above[1]):
                cause = f"{text[:40]!r} is one cell, but looks like a row that has not been split"
                self._parsed.errors.append(self._sheet.error(cause, line))
            elif are_titles or text.count(" ") > 1 or text[0] in "#*`" or not text.strip("-=_"):
                self._parsed.skipped.append(line)
            else:
                self._append(line, cells)
        self._lone.clear()


def _could_be_row(cells: Sequence[str], titles: Sequence[str], schema: Schema) -> bool:
    """Tells whether a row is as full as this header, with numbers where that wants them."""
    under = dict(zip(map(schema.role, titles), cells, strict=False))
    numbers = [under[role] for role in ("duration", "run", "quantity", "start") if role in under]
    names = [under[role] for role in NAMES if role in under]
    step = under.get("step") or under.get("operation", "0")
    return bool(numbers) and all(map(is_number, numbers)) and all(names) and not step.isalpha()


def _repeats(cells: Sequence[str], titles: Sequence[str]) -> bool:
    """A header may stand on each page, or be merged into the row of units below it."""

    def repeats(cell: str, title: str) -> bool:
        (bare, unit), (its_bare, its_unit) = split_unit(cell), split_unit(title)
        return bool(UNIT.fullmatch(cell)) or (bare == its_bare and unit in ("", its_unit))

    return all(repeats(*pair) for pair in zip_longest(cells, titles, fillvalue=""))


def _is_aside(cells: Sequence[str], titles: Sequence[str], schema: Schema) -> bool:
    """Tells a row such as `Total,,,197` or `,,,(min)`, which lacks a name that real rows have."""
    filled = list(filter(None, cells))
    if not any(map(TOTAL.fullmatch, filled[:2])) and not all(map(UNIT.fullmatch, filled)):
        return False
    under = zip_longest(cells, map(schema.role, titles), fillvalue="")
    names = [cell for cell, role in under if role in NAMES]
    return not all(names) or len(filled) * 2 <= len(titles) or bool(TOTAL.fullmatch("".join(names)))


def _note_units(table: Table, cells: Sequence[str], schema: Schema) -> bool:
    """Adds the units in this row to the titles above them, and tells whether there were any."""
    units = {at: cell for at, cell in enumerate(cells[: len(table.titles)]) if UNIT.fullmatch(cell)}
    for at, unit in units.items():
        if unit != "-" and not schema.unit(table.titles[at]):
            table.titles[at] += f" ({unit.strip('()[]')})"
    return bool(units)


def _is_unsplit(text: str, above: Sequence[str]) -> bool:
    """Tells whether one cell is really a row like the one above, typed without its delimiters."""
    cells, above = re.split(r"\s*[\t;,|]\s*|\s+", text), list(filter(None, above))
    if len(cells) < 3 or text[0] == "#" or cells[0].lower() == "page":
        return False
    has_delimited_number = re.search(r"[\t;|,][\d.]+([\t;,|]|$)", text)
    is_alike = list(map(is_number, cells)) == list(map(is_number, above))
    shares_a_name = any(cell in above and not is_number(cell) for cell in cells)
    has_number = any(map(is_number, cells))
    return bool(has_delimited_number) or (has_number and (is_alike or shares_a_name))
