"""Tells a graph file's format, and hands it to the reader for that."""

import re

import attrs

from heurion.contracts import Match
from heurion.errors import InputError
from heurion.io.files import Source
from heurion.io.tables import is_workbook
from heurion.problems.kddsp.readers import documents, numbers
from heurion.problems.kddsp.readers.arcs import ArcList
from heurion.problems.kddsp.readers.preamble import Preamble
from heurion.problems.kddsp.readers.start import Layout
from heurion.problems.kddsp.readers.tables import LOOKAHEAD, has_header, read_table

GRAPHML = re.compile(rb"\s*<(?:\?xml|!--|!DOCTYPE|graphml)")
GML = re.compile(rb'(?:\s++|#[^\n]*+|(?!graph\b)\w++[ \t]++(?:"[^"]*+"|[\d.]++)){0,40}+graph\s*\[')
OTHER_FORMATS = {
    "JSON": re.compile(rb'\s*(?:\{\s*"|\[\s*[\[{])'),
    "Pajek": re.compile(rb"\s*\*(?:vertices|network)\s", re.IGNORECASE),
    "Graphviz": re.compile(rb"\s*(?:strict\s+)?(?:di)?graph\b[^\n{]{0,80}\s?\{\s*\n"),
    "DIMACS": re.compile(rb"(?:c\b[^\n]*+\n)*+p \w+ \d+ \d+\s"),
}
"""These would pass for edge lists, and give nonsense."""


def recognize(source: Source) -> Match:
    try:
        top = b"" if is_workbook(source) else source.utf8[: 1 << 16]
    except InputError:
        return Match.NO
    preamble = Preamble.of(top)
    if preamble.declares_graph or GML.match(top) or (GRAPHML.match(top) and b"<graphml" in top):
        return Match.CERTAIN
    lines = top[preamble.size :].decode(errors="ignore").split("\n")[:LOOKAHEAD]
    lines = [line.strip() for line in lines if line.strip()]
    if any(has_header(line, Layout()) for line in lines):
        return Match.LIKELY
    # The rows of a shop are longer than its first, and longer than an arc with weight and time.
    widths = {len(re.split(r"\s*[,;\t]\s*|\s+", line)) for line in lines}
    if widths == {2} or (widths in ({3}, {4}) and lines[0][0].isdigit()):
        return Match.LIKELY
    return Match.NO


def read(source: Source, layout: Layout) -> ArcList:
    if is_workbook(source):
        return read_table(source, layout)
    data = source.utf8
    if GRAPHML.match(data):
        return documents.read_graphml(data)
    if GML.match(data):
        return documents.read_gml(source.text)
    preamble = Preamble.of(data)
    preamble.vet()
    if preamble.is_matrix:
        return numbers.read_matrix(data, preamble)
    if preamble.size == len(data):
        raise InputError("the file has no arcs" if data.strip() else "the file is empty")
    for name, start in OTHER_FORMATS.items():
        if start.match(data, preamble.size):
            raise InputError(f"{name} is not supported; save an edge list, GraphML or GML")

    is_plain = not layout.header and not layout.columns
    if is_plain and (pairs := numbers.read_pairs(data, preamble.size)) is not None:
        if not preamble.declares_graph and layout.header is None:
            numbers.refuse_lookalikes(data, preamble.size, pairs)
        arcs = ArcList.of_numbers(pairs)
    else:
        blanked = b"\n" * data.count(b"\n", 0, preamble.size) + data[preamble.size :]
        arcs = read_table(Source(source.name, blanked), layout)
    preamble.expect(len(arcs.pairs))
    return attrs.evolve(arcs, mutual=True) if preamble.undirected else arcs
