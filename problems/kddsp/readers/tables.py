"""Edge lists as text, CSV or workbooks."""

import csv
import io
import re
from functools import partial

import numpy as np
from numpy.typing import NDArray

from heurion.errors import InputError
from heurion.io.cells import MISSING, cell_error
from heurion.io.files import Source
from heurion.problems.kddsp.graph import Weights
from heurion.problems.kddsp.readers.arcs import WHOLE_NUMBER, ArcList, Layout
from heurion.problems.kddsp.readers.cells import Cells
from heurion.problems.kddsp.readers.doubts import refuse_misreadings
from heurion.problems.kddsp.readers.headers import place_of
from heurion.problems.kddsp.readers.layout import Top
from heurion.problems.kddsp.readers.matrix import find_matrix, read_matrix
from heurion.problems.kddsp.readers.preamble import Preamble

GAPS = {"", "NaN", "NULL", "N/A", "n/a", "-", "\\N"}
"""Among names, other spellings of a missing value may be names."""
NO_WORD = re.compile(r"[-+]?[.,]?\d|[{#%]|$")
"""How a weight, a time, networkx's attributes or a comment begins."""


def read_table(source: Source, layout: Layout, preamble: Preamble) -> ArcList:
    """Reads one arc from each row, and lists the rows and columns that it leaves out."""
    top = Top.of(source, layout)
    if not layout.columns and layout.header is not False and (header := find_matrix(top.rows)):
        return read_matrix(top.sheet, header, layout)
    top = top.with_header(layout)
    if top.first == len(top.rows):
        raise InputError("the file has no arcs")
    titles, delimiter = top.header[1], top.sheet.delimiter
    read_columns = partial(Cells.read, *_body(source, top), delimiter or ",")
    cells = read_columns(top.ends.tail, top.ends.head)
    tagged = _tagged_comments(cells, top, layout)
    skipped = tagged | _repeats_header(cells, top)
    cells = cells.without(skipped)
    arcs = _arcs(cells)
    preamble.require_all(len(arcs.pairs))

    def column(place: int) -> Cells:
        return read_columns(place).without(skipped)

    width, past = int(cells.widths.max()), max(len(titles), 2)
    if cells.texts and width > past and delimiter and (delimiter == " " or titles):
        _refuse_split_labels(column(past), past, delimiter)
    if layout.header is None and not layout.columns:
        refuse_misreadings(top, cells, arcs)

    names = [(titles[at:] or [""])[0] or f"column {at + 1}" for at in range(max(width, past))]
    used = {top.ends.tail, top.ends.head}
    if (place := place_of("type", titles)) is not None:  # Gephi's says Directed or Undirected
        kinds = column(place)
        if "undirected" in (said := [text.lower() for text in kinds.texts]) or "directed" in said:
            used.add(place)
            arcs.mutual = np.equal(said, "undirected")[kinds.codes[:, 0]]
    if (place := layout.probability_column(names)) is not None:
        used.add(place)
        arcs.probabilities = column(place).amounts(delimiter, "probability")
    counts = {
        "title line": top.first - bool(titles),
        "comment line": preamble.tags + cells.comments + int(tagged.sum()),
    }
    if preamble.has_removals:
        layout.probability_column([])
        used |= {2, 3}
        changes, times = (column(at).amounts(delimiter, "number") for at in (2, 3))
        counts["removed edge"] = _apply_removals(arcs, changes, times, preamble.undirected)
    unused = [repr(name[:30]) for at, name in enumerate(names[:width]) if at not in used]
    unused += [f"{n:,} {noun}{'' if n == 1 else 's'}" for noun, n in counts.items() if n]
    arcs.unused = unused + [f"sheet {name!r}" for name in top.other_sheets]
    if hidden := sum(line >= cells.lines[0] for line in top.sheet.hidden):
        arcs.notes = [f"hidden rows are read too: {hidden:,}"]
    arcs.titles = (names[top.ends.tail], names[top.ends.head]) if len(titles) > 1 else None
    return arcs


def _apply_removals(arcs: ArcList, changes: Weights, times: Weights, undirected: bool) -> int:
    """Keeps the arcs whose last change adds them, and returns the number of the others."""
    latest_first = np.argsort(np.nan_to_num(times), kind="stable")[::-1]
    ends = (np.sort(arcs.pairs) if undirected else arcs.pairs)[latest_first].astype(np.int64)
    last = latest_first[np.unique(ends[:, 0] << 32 | ends[:, 1], return_index=True)[1]]
    is_removed = changes[last] < 0
    arcs.pairs = arcs.pairs[last[~is_removed]]
    return int(is_removed.sum())


def _body(source: Source, top: Top) -> tuple[bytes, int]:
    """Returns the table as text, and the offset of its first arc.

    A worksheet is written as CSV with each row on its own line, so that one scanner serves.
    """
    first = top.rows[top.first][0]
    if top.sheet.delimiter:
        skipped = re.match(rb"(?:[^\n]*+\n){%d}" % (first - 1), source.utf8)
        return source.utf8, skipped.end() if skipped else 0
    text, written = io.StringIO(), 0
    writer = csv.writer(text, lineterminator="\n")
    for line, cells in top.sheet.rows():
        if line >= first:
            text.write("\n" * (line - written - 1))
            writer.writerow(re.sub("[\0\n\r]", " ", cell) for cell in cells)
            written = line
    return text.getvalue().encode(errors="replace"), 0


def _tagged_comments(cells: Cells, top: Top, layout: Layout) -> NDArray[np.bool_]:
    """Tells which rows that start like `#ai` are comments, and not arcs from a hashtag."""
    joined = "\n".join(cells.texts)
    if top.ends.tail + top.ends.head > 1 or ("\n#" not in joined and "\n%" not in joined):
        return np.zeros(len(cells.lines), bool)
    is_tag = np.array([text[:1] in ("#", "%") and not cell_error(text) for text in cells.texts])
    first = cells.codes[:, int(top.ends.tail == 1)]
    tagged: NDArray[np.bool_] = is_tag[first]
    others = [cells.texts[code] for code in np.unique(cells.codes[~tagged])]
    comments: NDArray[np.bool_] = tagged & (cells.widths == 1)
    if layout.header is not None or layout.columns or any(text[:1] == "#" for text in others):
        return comments
    if others and all(map(WHOLE_NUMBER.fullmatch, others)):
        return tagged
    if top.sheet.delimiter != " ":
        return comments
    is_like_arc = np.isin(cells.widths, cells.widths[~tagged]) | (not others)
    if len(doubtful := np.flatnonzero(tagged & is_like_arc)):
        raise InputError(
            f"cannot tell whether {cells.texts[first[doubtful[0]]]} is a node or starts a comment;"
            " put a space after the # of a comment, or else --set"
            f" problem.header={'true' if top.header[1] else 'false'}",
            line=int(cells.lines[doubtful[0]]),
        )
    return tagged


def _repeats_header(cells: Cells, top: Top) -> NDArray[np.bool_]:
    """Files that were joined repeat their header."""
    titles = [top.header[1][at] for at in (top.ends.tail, top.ends.head) if at < len(top.header[1])]
    if len(titles) < 2 or not all(title in cells.texts for title in titles):
        return np.zeros(len(cells.lines), bool)
    return np.asarray((cells.codes == [cells.texts.index(t) for t in titles]).all(axis=1))


def _arcs(cells: Cells) -> ArcList:
    """A gap or a spreadsheet's error is refused, since it would make one hub of many nodes."""
    if not len(cells.codes):
        raise InputError("the file has no arcs")
    if not cells.texts:
        return ArcList.of_numbers(cells.codes)
    skipped = int(cells.texts[0] == "" and cells.codes.min() > 0)  # the scanner always lists ""
    names = cells.texts[skipped:]
    gaps = GAPS.intersection(names)
    if all(WHOLE_NUMBER.fullmatch(name) or name.lower() in MISSING for name in names):
        gaps = {name for name in names if name.lower() in MISSING}
    for name in sorted(gaps):
        cause = f", and {name} is none" if name else ""
        raise cells.error(f"an arc needs two nodes{cause}", name)
    for name in [name for name in names if "#" in name or "+" in name or ":" in name]:
        if fault := cell_error(name):
            raise cells.error(f"an arc needs two nodes, and {name} {fault}", name)
    return ArcList.of_names(names, cells.codes - skipped)


def _refuse_split_labels(extra: Cells, width: int, delimiter: str) -> None:
    """A word just past the last column shows that a label has been cut in two."""
    is_word = np.array([not NO_WORD.match(text) for text in extra.texts], bool)
    if is_word.any() and len(lines := extra.lines[is_word[extra.codes[:, 0]]]):
        cure = f"if a label has {delimiter!r} in it, put it in quotes"
        if delimiter == " ":
            cure = "if labels have spaces, put commas between"
        raise InputError(f"expected {width} columns; {cure}", line=int(lines[0]))
