"""Edge lists with text labels or a header: CSV, blank-separated text and workbooks."""

import io
import re
import unicodedata
from array import array
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain, islice, pairwise

import attrs

from heurion.errors import InputError
from heurion.io.files import Source
from heurion.io.tables import Row, Sheet, first_lines, is_workbook, mishap, sheets
from heurion.problems.kddsp.graph import MAX_ARCS
from heurion.problems.kddsp.readers.arcs import WHOLE_NUMBER, ArcList, admit
from heurion.problems.kddsp.readers.headers import Columns
from heurion.problems.kddsp.readers.numbers import read_pairs
from heurion.problems.kddsp.readers.start import NUMBER, Layout, Start

LOOKAHEAD = 30
"""The rows among which the header is sought."""
DELIMITED = re.compile(r'(?![#%] )[^{]*?[\t;,|"]')
DATA = re.compile(NUMBER.pattern + "|[{#%]")
"""How a number, networkx's attributes or a comment begins."""
GAPS = {"NaN", "NULL", "N/A", "n/a", "-", "\\N"}
GAPS_AMONG_NUMBERS = {"NA", "nan", "null", "None"}
"""Among names, these may be names."""


def has_header(line: str, layout: Layout) -> bool:
    is_delimited = bool(re.search(r"[\t;,|]", line))
    cells = re.split(r"[\t;,|]", line) if is_delimited else line.split()
    columns = Columns.named([cell.strip(' "') for cell in cells], layout.columns)
    # A title may well have "from" and "to" among its words.
    return columns is not None and (is_delimited or columns.tail + columns.head == 1)


def read_table(source: Source, layout: Layout) -> ArcList:
    sheet = _sheet(source, layout)
    rows = _without_comments(sheet)
    top = list(islice(rows, LOOKAHEAD))
    start = Start.find(top, layout, sheet)
    body, columns = top[start.place :], start.columns
    arcs = None
    if body and sheet.delimiter and (columns.tail, columns.head, columns.kind) == (0, 1, None):
        arcs = _scan(source.utf8, body[0][0])
    arcs = arcs or _collect(chain(body, rows), start, sheet)
    if layout == Layout():
        start.confirm(top, arcs, sheet)
    if start.header and len(cells := start.header[1]) > 1:
        return attrs.evolve(arcs, headings=(cells[columns.tail], cells[columns.head]))
    return arcs


def _sheet(source: Source, layout: Layout) -> Sheet:
    if not is_workbook(source) and not any(map(DELIMITED.match, first_lines(source)[:LOOKAHEAD])):
        return Sheet(source.name, partial(_split_lines, source), delimiter=" ")
    found = sheets(source, lambda line: has_header(line, layout))
    if len(found) == 1:
        return found[0]
    tops = {sheet: [cells for _, cells in islice(sheet.rows(), LOOKAHEAD)] for sheet in found}
    filled = [sheet for sheet, top in tops.items() if top]
    headed = [one for one in filled if any(Columns.named(row, layout.columns) for row in tops[one])]
    if len(headed or filled) != 1:
        raise source.error("cannot tell which sheet has the arcs; head just one: source, target")
    return (headed or filled)[0]


def _split_lines(source: Source) -> Iterator[Row]:
    """Not for the CSV sniffer, since such lines may differ in their number of fields."""
    lines = io.TextIOWrapper(io.BytesIO(source.utf8), encoding="utf-8")
    return ((line, cells) for line, cells in enumerate(map(str.split, lines), 1) if cells)


def _without_comments(sheet: Sheet) -> Iterator[Row]:
    """In a table, #python is a label, and a lone # may head a column of row numbers."""
    is_first = True
    for (line, cells), (_, below) in pairwise(chain(sheet.rows(), [(0, [])])):
        if cells[0].startswith(("#", "%")):
            if sheet.delimiter == " " or cells[0][1:2] == " " or not any(cells[1:]):
                continue
            as_wide = len(cells) == len(below) or sheet.delimiter is None
            if len(cells[0]) == 1 and not (is_first and as_wide and len(cells) > 2):
                continue
        is_first = is_first and not any(cells[1:])
        yield line, cells


def _scan(data: bytes, line: int) -> ArcList | None:
    """Ten times as fast as `_collect`, if all from this line on are arcs between numbers."""
    offset = 0
    for _ in range(line - 1):
        offset = data.index(b"\n", offset) + 1
    pairs = read_pairs(data, offset)
    return None if pairs is None else ArcList.of_numbers(pairs)


def _collect(rows: Iterable[Row], start: Start, sheet: Sheet) -> ArcList:
    numbers: dict[str, int] = {}
    ends, mutual, lines = array("i"), array("b"), array("i")
    tail, head, kind = start.columns.tail, start.columns.head, start.columns.kind
    header = start.header[1] if start.header else []
    fewest = max(tail, head) + 1
    # A word just past the last column shows that a label has been cut in two.
    past = max(len(header), 2) if sheet.delimiter == " " or (sheet.delimiter and header) else None
    for line, cells in islice(rows, MAX_ARCS + 1):
        if len(cells) < fewest or not cells[tail] or not cells[head]:
            raise sheet.error("an arc needs two nodes", line)
        if past and len(cells) > past and cells[past] and not DATA.match(cells[past]):
            cure = (
                "if labels have spaces, put commas between"
                if sheet.delimiter == " "
                else f"if a label has {sheet.delimiter!r} in it, put it in quotes"
            )
            raise sheet.error(f"expected {past} columns; {cure}", line)
        if cells != header:  # files that were joined repeat it
            ends.append(numbers.setdefault(cells[tail], len(numbers)))
            ends.append(numbers.setdefault(cells[head], len(numbers)))
            mutual.append(kind is not None and "".join(cells[kind:][:1]).lower() == "undirected")
            lines.append(line)
    admit(len(numbers), len(mutual))
    if not mutual:
        raise InputError("the file has no arcs")
    for name, cause in _lost_labels(numbers):
        line = lines[ends.index(numbers[name]) // 2]
        raise sheet.error(f"an arc needs two nodes, and {name} {cause}", line)
    return ArcList.of_names([_tidy(name) for name in numbers], ends, mutual)


def _lost_labels(names: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each with what it is instead. As a label, it would make one hub of many nodes."""
    are_numbers = all(WHOLE_NUMBER.fullmatch(name) or name in GAPS_AMONG_NUMBERS for name in names)
    gaps = GAPS | GAPS_AMONG_NUMBERS if are_numbers else GAPS
    for name in names:
        if cause := "is none" if name in gaps else mishap(name):
            yield name, cause


def _tidy(name: str) -> str:
    """Spellings that look the same are the same."""
    return " ".join(unicodedata.normalize("NFC", name).split())
