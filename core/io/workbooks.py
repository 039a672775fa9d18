"""The sheets of an xlsx file.

calamine reads the values. It holds each sheet as a full rectangle, and does not show formulas,
formats or hidden rows, so the sheet's XML is searched for those and for its size beforehand.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache, partial, reduce
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, CellError

from heurion.errors import InputError
from heurion.io.cells import UNCOMPUTED, cell_text
from heurion.io.files import MAX_BYTES, Source
from heurion.io.numbers import TIME_UNITS
from heurion.io.tables import MAX_ROWS, Row, Sheet

MAX_CELLS = 20_000_000
MAX_TEXT_BYTES = 400 * 2**20
"""Of a sheet's cells together. A workbook stores a text once, however many cells hold it."""
MAX_INDEX_BYTES = 16 * 2**20
"""Of the list of sheets and of the styles. Excel's limit of 65,490 styles fits."""
MAX_INDEX_ELEMENTS = 500_000
MAX_SHEETS = 1000
MAX_MERGED = 500_000
MAX_EMPTY_CELLS = 2_000_000
"""Within the rectangle around a sheet's cells, beyond `EMPTY_PER_FILLED` for each of those."""
EMPTY_PER_FILLED = 50

Corrections = dict[int, dict[int, str]]
"""By line and column, `UNCOMPUTED` or what a cell's format adds to its value."""

_PLACE = rb"""\sr\s*=\s*["']([A-Za-z]{0,9})([0-9]{1,12})"""
_FILLED = re.compile(_PLACE + rb"[^<>]*+(?<!/)>")
_FORMULA = re.compile(
    rb"<(?:\w+:)?c\b([^<>]*+)>\s*<(?:\w+:)?f\b(?:[^<>]*/>|[^<>]*+>[^<]*+<[^<>]*+>)"
    rb"\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_STYLED = re.compile(rb"""<(?:\w+:)?c\b[^<>]*\ss=["']([0-9]{1,9})[^<>]*""")
_MIDNIGHT = " 00:00"
_HIDDEN = re.compile(rb"""<(?:\w+:)?row\b(?=[^<>]*\shidden=["'](?:1|true))[^<>]*?""" + _PLACE)


def worksheets(source: Source) -> list[Sheet]:
    """Returns the sheets that have cells. Each is parsed when its rows are first asked for."""
    with _reading(source.name):
        workbook = _Workbook(source)
        if found := list(workbook.sheets()):
            return found
    raise source.error("this workbook has no sheet with cells")


class _Workbook:
    def __init__(self, source: Source) -> None:
        self._file = source.name
        self._archive = zipfile.ZipFile(io.BytesIO(source.data))
        self._parts = {part.filename.lower(): part for part in self._archive.infolist()}
        if sum(part.file_size for part in self._archive.infolist()) > MAX_BYTES:
            raise source.error(f"unpacked, this exceeds the limit of {MAX_BYTES >> 20} MiB")
        if "xl/workbook.xml" not in self._parts:
            raise ValueError("it is not in the format xlsx")
        self._index = self._parse("xl/workbook.xml")
        self._suffixes = _suffixes_by_style(self._parse("xl/styles.xml"))
        strings = self._read("xl/sharedStrings.xml")
        self._limit(_count(strings, b"si"), MAX_CELLS // 4, "different texts")
        self._lengths = [len(text) for text in re.split(rb"</(?:\w+:)?si>", strings)]
        self._values = CalamineWorkbook.from_filelike(io.BytesIO(source.data))

    def sheets(self) -> Iterator[Sheet]:
        links = {link.get("Id"): link for link in self._parse("xl/_rels/workbook.xml.rels")}
        entries, size = self._index.findall(".//{*}sheet"), 0
        self._limit(len(entries), MAX_SHEETS, "sheets")
        for entry in entries:
            [link] = (links[value] for name, value in entry.items() if name.endswith("}id"))
            xml = self._read("xl/" + link.attrib["Target"].lstrip("/").removeprefix("xl/"))
            if link.attrib["Type"].endswith("/worksheet"):
                if not xml:
                    raise ValueError("one of its sheets is missing")
                self._limit(size := size + len(xml), MAX_BYTES, "bytes")  # sheets may share a part
                self._refuse_oversized(xml)
                name = entry.attrib["name"]
                rows = partial(self._rows, cache(partial(self._load, name, xml)))
                hidden = _HIDDEN.findall(xml) if b"hidden=" in xml else []
                lines = frozenset(int(line) for _, line in hidden)
                yield Sheet(f"{self._file}, sheet {name!r}", rows, name, hidden=lines)

    def _read(self, name: str) -> bytes:
        return self._archive.read(part) if (part := self._parts.get(name.lower())) else b""

    def _parse(self, name: str) -> ElementTree.Element:
        xml = self._read(name) or b"<none/>"
        self._limit(len(xml), MAX_INDEX_BYTES, f"bytes in {name}")
        self._limit(xml.count(b"<"), MAX_INDEX_ELEMENTS, f"elements in {name}")
        return ElementTree.fromstring(xml)

    def _limit(self, size: int, limit: int, what: str) -> None:
        if size > limit:
            raise InputError(f"the workbook exceeds the limit of {limit:,} {what}", self._file)

    def _refuse_oversized(self, xml: bytes) -> None:
        rows, cells = _count(xml, b"row"), _count(xml, b"c")
        self._limit(rows, MAX_ROWS, "rows a sheet")
        self._limit(cells, MAX_CELLS, "cells a sheet")
        self._limit(_count(xml, b"mergeCell"), MAX_MERGED, "merged ranges a sheet")
        places = _FILLED.findall(xml)
        height = max(map(int, {line for _, line in places}), default=0)
        width = 1 + max(map(_column, {letters for letters, _ in places}), default=0)
        if re.search(rb"<(?:\w+:)?c(?:>|\s(?![^<>]*\br\s*=))", xml):  # it follows the cell before
            height += rows
            width += max(row.count(b"c>") + row.count(b"/>") for row in xml.split(b"row>"))
        self._limit(height, MAX_ROWS, "rows a sheet")
        self._limit(height * width, MAX_CELLS, "cells a sheet")
        if height * width > MAX_EMPTY_CELLS + EMPTY_PER_FILLED * cells:
            place = f"by row {height} or column {width}"
            raise InputError(f"a sheet has a stray cell far from the others, {place}", self._file)
        if cells * max(self._lengths) > MAX_TEXT_BYTES:
            used = (int(number[1]) for number in re.finditer(rb"v>\s*([0-9]{1,9})\s*<", xml))
            size = sum(self._lengths[at] for at in used if at < len(self._lengths))
            self._limit(size, MAX_TEXT_BYTES, "bytes of text a sheet")

    def _corrections(self, xml: bytes) -> Corrections:
        found: Corrections = defaultdict(dict)

        def note(attributes: bytes, text: str) -> None:
            if place := re.search(_PLACE, attributes):
                found[int(place[2])][_column(place[1])] = text
            elif text != _MIDNIGHT:
                raise ValueError("a cell with a formula or a unit does not say where it is")

        if self._suffixes:
            for cell in _STYLED.finditer(xml):
                if suffix := self._suffixes.get(int(cell[1])):
                    note(cell[0], suffix)
        # Programs that write formulas without computing them store 0, and set this flag.
        is_stale = self._index.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
        for attributes, value in _FORMULA.findall(xml) if re.search(rb"f(?:>| t=)", xml) else ():
            if (not value and b'"str"' not in attributes) or (is_stale and value == b"0"):
                note(attributes, UNCOMPUTED)
        return dict(found)

    def _load(self, name: str, xml: bytes) -> tuple[CalamineSheet, Corrections]:
        with _reading(self._file):
            sheet = self._values.get_sheet_by_name(name, load_merged_cells=True)
            return sheet, self._corrections(xml)

    def _rows(self, load: Callable[[], tuple[CalamineSheet, Corrections]]) -> Iterator[Row]:
        """Yields the rows that are not empty. A merged cell holds for each of its rows."""
        sheet, corrections = load()
        with _reading(self._file):
            values: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        merges = defaultdict(list)
        for (top, column), (bottom, _) in sheet.merged_cell_ranges:
            merges[top + 1].append((column, bottom + 1))
        merged: dict[int, tuple[str, int]] = {}  # by column, the text and its last line
        values += [[]] * (min(max(corrections, default=0), MAX_ROWS) - len(values))
        for line, row in enumerate(values, 1):
            cells = [cell_text(cell.value if type(cell) is CellError else cell) for cell in row]
            for column, text in corrections.get(line, {}).items():
                if text == UNCOMPUTED:
                    cells[len(cells) :] = [""] * (column + 1 - len(cells))
                    cells[column] = text
                elif column < len(row) and type(row[column]) in (int, float, date):
                    cells[column] += text
            if any(cells):
                for column, (text, last) in merged.items():
                    if line <= last and column < len(cells):
                        cells[column] = text
                merged |= {at: (cells[at], last) for at, last in merges[line] if at < len(cells)}
                while not cells[-1] and len(cells) > 1:
                    cells.pop()
                yield line, cells


def _suffixes_by_style(styles: ElementTree.Element) -> dict[int, str]:
    """Returns what styles show and calamine drops: a unit of time, or a date's time of 00:00."""
    suffixes: dict[str | None, str] = {"22": _MIDNIGHT}  # the built-in format for a date and time
    for entry in styles.iterfind("{*}numFmts/{*}numFmt"):
        code = entry.get("formatCode", "")[:200]
        literal = "".join(map("".join, re.findall(r'"([^"]*)"|\\(.)', code.partition(";")[0])))
        if re.fullmatch(TIME_UNITS, unit := literal.strip(" .").lower()):
            suffixes[entry.get("numFmtId")] = f" {unit}"
        elif "yy" in code.lower() and "h:" in code.lower():
            suffixes[entry.get("numFmtId")] = _MIDNIGHT
    formats = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {style: suffixes[code] for style, code in enumerate(formats) if code in suffixes}


def _count(xml: bytes, tag: bytes) -> int:
    """Returns the number of elements with this tag, or more, without parsing."""
    return xml.count(b"<" + tag) + xml.count(b":" + tag)


def _column(letters: bytes) -> int:
    """Returns 0 for A and 26 for AA."""
    return reduce(lambda number, letter: 26 * number + letter - 64, letters.upper(), 0) - 1


@contextmanager
def _reading(file: str) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a damaged file causes all kinds, Rust's panics among them
        cause = f"cannot read this as a workbook ({error}); save it as .xlsx or .csv"
        raise InputError(cause, file) from None
