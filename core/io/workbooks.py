"""The sheets of an xlsx file."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils import column_index_from_string

from heurion.errors import InputError
from heurion.io.files import MAX_BYTES, Source
from heurion.io.tables import MAX_ROWS, UNCOMPUTED, Row, Sheet, cell_text

MAX_CELLS = 20_000_000
TOO_LONG = f"a sheet exceeds the limit of {MAX_ROWS:,} rows"
TOO_LARGE = f"a sheet exceeds the limit of {MAX_CELLS:,} cells"
FORMULA = re.compile(rb"f(?<=[<:]f)[ >]")
CELL = re.compile(rb'<c r="([A-Z]{1,3})')
MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})"')

Merges = dict[int, dict[int, int]]
"""Of the cells that are merged downwards, by first line and column, the last line."""


def worksheets(source: Source) -> list[Sheet]:
    load = partial(load_workbook, read_only=True, keep_links=False)
    with _reading(source.name), zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise source.error(f"unpacked, this exceeds the limit of {MAX_BYTES >> 20} MiB")
        for name in archive.namelist():  # loading parses all of a sheet that declares no size
            if "worksheets/" in name:
                _refuse_oversized(source, archive.read(name))
        workbook = load(io.BytesIO(source.data), data_only=True)
        if not workbook.worksheets:
            raise source.error("this workbook has no sheet with cells")
        as_written = cache(partial(load, io.BytesIO(source.data)))
        found = []
        for sheet in workbook.worksheets:
            xml = archive.read(sheet._worksheet_path)
            formulas = as_written()[sheet.title] if FORMULA.search(xml) else None
            rows = partial(_rows, source.name, sheet, formulas, _merges(xml))
            found.append(Sheet(f"{source.name}, sheet {sheet.title!r}", rows, sheet.title))
        return found


def _refuse_oversized(source: Source, xml: bytes) -> None:
    """Before the slow parser sees the sheet. `_rows` counts again, since XML has other spellings.

    A row is as wide as its last cell says.
    """
    if xml.count(b"</row>") > MAX_ROWS:
        raise source.error(TOO_LONG)
    cells, begin = 0, 0
    while (end := xml.find(b"</row>", begin)) >= 0:
        last = CELL.match(xml, max(xml.rfind(b"<c ", begin, end), begin))
        cells += (
            column_index_from_string(last[1].decode()) if last else xml.count(b"<c", begin, end)
        )
        if cells > MAX_CELLS:
            raise source.error(TOO_LARGE)
        begin = end + 1


def _merges(xml: bytes) -> Merges:
    """openpyxl knows them only if it holds every cell in memory."""
    merges: Merges = defaultdict(dict)
    for letters, first, last in MERGED.findall(xml):
        if first != last:
            merges[int(first)][column_index_from_string(letters.decode()) - 1] = int(last)
    return merges


def _rows(file: str, values: Any, formulas: Any, merges: Merges) -> Iterator[Row]:
    """A merged cell holds for each of its rows."""
    merged: list[tuple[int, str, int]] = []  # column, text and last line
    seen = 0
    for line, cells in enumerate(_texts(file, values, formulas), 1):
        if line > MAX_ROWS:
            raise InputError(TOO_LONG, file)
        if any(cells):
            merged = [each for each in merged if line <= each[2]]
            for column, text, _ in merged:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
            for column, last in merges.get(line, {}).items():
                if column < len(cells):
                    merged.append((column, cells[column], last))
            yield line, cells
        if (seen := seen + len(cells)) > MAX_CELLS:
            raise InputError(TOO_LARGE, file)


def _texts(file: str, values: Any, formulas: Any) -> Iterator[list[str]]:
    def cells_of(sheet: Any) -> Any:
        sheet.reset_dimensions()  # some programs declare too few rows
        return sheet.iter_rows()

    rows, written = cells_of(values), cells_of(formulas) if formulas else iter(())
    while True:
        with _reading(file):
            row, as_written = next(rows, None), next(written, ())
        if row is None:
            return
        cells = [cell_text(cell.value) for cell in row]
        for column, (cell, formula) in enumerate(zip(row, as_written, strict=False)):
            if cell.value is None and cell.data_type == "n" and formula.value is not None:
                cells[column] = UNCOMPUTED
        yield cells


@contextmanager
def _reading(file: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged file causes
        raise InputError(
            f"cannot read this as a workbook ({error}); save it as .xlsx or .csv", file
        ) from None
