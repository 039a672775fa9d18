"""Tells a graph file's format, and hands it to the reader for that."""

import re

from heurion.contracts import Match
from heurion.errors import InputError
from heurion.io.files import Source
from heurion.io.tables import is_workbook, split_line
from heurion.problems.kddsp.readers import documents
from heurion.problems.kddsp.readers.arcs import ArcList, Layout
from heurion.problems.kddsp.readers.layout import LOOKAHEAD, is_header_line
from heurion.problems.kddsp.readers.matrix import find_matrix
from heurion.problems.kddsp.readers.preamble import Preamble
from heurion.problems.kddsp.readers.tables import read_table

GML_START = rb'(?:\s++|#[^\n]*+|(?!graph\b)\w++[ \t]++(?:"[^"]*+"|[\d.]++)){0,40}+graph\s*\['
JSON_START = rb'(?s)\s*\{.{0,9999}?(?:"nodes"\s*:\s*\[|"(?:links|edges)"\s*:\s*\[\s*\{)'
DOCUMENTS = {
    rb"(?i)\s*%+\s*MatrixMarket\b": documents.read_matrix_market,
    rb"(?s)\s*(?=<).{0,9999}?(?:<graphml\b|<!ENTITY)": documents.read_graphml,
    rb"(?s)\s*(?=<).{0,9999}?<gexf\b": documents.read_gexf,
    JSON_START: documents.read_json,
    rb"(?i)(?:\s++|%.*+)*+\*(?:vertices|network)\s": documents.read_pajek,
    GML_START: documents.read_gml,
}
"""The readers of formats that are known by how they begin."""
UNSUPPORTED = {
    "JSON": rb'\s*(?:\{\s*"|\[\s*[\[{])',
    "XML": rb"\s*<[?!]",
    "Graphviz": rb"\s*(?:strict\s+)?(?:di)?graph\b[^\n{]{0,80}\s?\{\s*\n",
    "DIMACS": rb"(?:c\b[^\n]*+\n)*+p \w+ \d+ \d+\s",
}
"""These would pass for edge lists, and give nonsense."""


def recognize(source: Source) -> Match:
    """Tells how surely a file holds a graph."""
    try:
        top = b"" if is_workbook(source) else source.utf8[: 1 << 16]
    except InputError:
        return Match.NO
    preamble = Preamble(top)
    if preamble.undirected or preamble.arcs or any(re.match(start, top) for start in DOCUMENTS):
        return Match.CERTAIN
    lines = top[preamble.size :].decode(errors="ignore").split("\n")[:LOOKAHEAD]
    lines = [line.strip() for line in lines if line.strip()]
    # The rows of a shop are longer than its first, and longer than an arc with weight and time.
    widths = {len(split_line(line)) for line in lines}
    is_list = widths == {2} or (widths in ({3}, {4}) and lines[0][0].isdigit())
    has_header = any(is_header_line(line, Layout()) for line in lines)
    is_matrix = find_matrix([(0, split_line(line)) for line in lines])
    return Match.LIKELY if is_list or has_header or is_matrix else Match.NO


def read(source: Source, layout: Layout) -> ArcList:
    """Reads a graph in any supported format."""
    if is_workbook(source):
        return read_table(source, layout, Preamble(b""))
    data = source.utf8
    for start, reader in DOCUMENTS.items():
        if re.match(start, data):
            return reader(data, layout)
    preamble = Preamble(data)
    preamble.require_supported()
    if preamble.size == len(data):
        raise InputError("the file has no arcs" if data.strip() else "the file is empty")
    for name, start in UNSUPPORTED.items():
        if re.compile(start).match(data, preamble.size):
            raise InputError(f"this {name} is not supported; save an edge list, GraphML or GEXF")
    if preamble.size:  # empty lines keep the numbers of those below
        blanks = b"\n" * data.count(b"\n", 0, preamble.size)
        source = Source(source.name, blanks + memoryview(data)[preamble.size :])
    arcs = read_table(source, layout, preamble)
    arcs.mutual |= preamble.undirected
    return arcs
