"""The formats that networkx and SciPy read."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.parsers import expat

import attrs
import numpy as np

from heurion.errors import InputError
from heurion.problems.kddsp.readers.arcs import ArcList, require_size
from heurion.problems.kddsp.readers.objects import from_networkx

MAX_BYTES, MAX_TAGS, MAX_DEPTH = 64 * 2**20, 4_000_000, 50
"""networkx holds a whole document, in about twenty times its size."""
GRAPHML_ROOT = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'


def read_matrix_market(data: bytes) -> ArcList:
    """Reads each entry as an arc from its row to its column."""
    from scipy.io import mminfo, mmread

    data = b"%%" + data.lstrip().lstrip(b"%")  # Network Repository writes a single %
    with _parsing("Matrix Market"):
        nodes, columns, entries, form, _, symmetry = mminfo(io.BytesIO(data))
        require_size(nodes, entries)
        if nodes != columns or form != "coordinate":
            raise InputError("a graph's matrix is square, and in coordinate form")
        matrix = mmread(io.BytesIO(data))
    pairs = np.column_stack([matrix.row, matrix.col])[:entries]  # mirror images come after these
    return ArcList(range(1, nodes + 1), pairs, symmetry != "general")


def read_gml(data: bytes) -> ArcList:
    """Reads GML. Published files repeat edges without saying so, which networkx would refuse."""
    import networkx

    with _parsing("GML", len(data) * 2):
        text = re.sub(r"(?:^|\s)graph\s*\[", r"\g<0> multigraph 1 ", data.decode(), count=1)
        return _labelled(networkx.parse_gml(text, label=None))


def read_graphml(data: bytes) -> ArcList:
    """Reads GraphML. networkx is shown arcs only, since it refuses a mix of arcs and edges."""
    import networkx

    with _parsing("GraphML", len(data)):
        outline = _Outline(data)
        arcs_only = re.sub(rb"""\s(?:edgedefault|directed)\s*=\s*["']\w+["']""", b"", data.lstrip())
        arcs_only = re.sub(rb"<graph(?=[\s>])", b'<graph edgedefault="directed"', arcs_only)
        graph = networkx.parse_graphml(
            arcs_only.decode().replace("<graphml>", GRAPHML_ROOT), force_multigraph=True
        )
    outline.require_all(graph)
    mutual = np.array([edge in outline.undirected for edge in graph.edges()], bool)
    return attrs.evolve(_labelled(graph), mutual=mutual)


class _Outline:
    """A first pass over XML, which refuses what would exhaust memory or be misread by networkx."""

    def __init__(self, data: bytes) -> None:
        if data.count(b"<") > MAX_TAGS:
            raise InputError(f"XML is limited to {MAX_TAGS:,} tags; save an edge list instead")
        self.undirected: set[tuple[str, str]] = set()
        self._counts: Counter[str] = Counter()
        self._defaults = ["true"]  # whether edges are directed, within each open element
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler, parser.EndElementHandler = (
            self._open,
            lambda _: self._defaults.pop(),
        )
        parser.EntityDeclHandler = lambda *_: self._fail("XML entities are not supported")
        parser.Parse(data.lstrip(), True)

    def require_all(self, graph: Any) -> None:
        """Raises if networkx has passed over nodes or edges."""
        if len(graph) < self._counts["node"] or graph.number_of_edges() < self._counts["edge"]:
            raise InputError("the file has several graphs or repeated ids; save one flat graph")

    def _open(self, tag: str, fields: dict[str, str]) -> None:
        directed = fields.get("directed", self._defaults[-1])
        if "edgedefault" in fields:
            directed = "false" if fields["edgedefault"] == "undirected" else "true"
        self._defaults.append(directed)
        self._counts[tag] += 1
        if len(self._defaults) > MAX_DEPTH:
            self._fail(f"elements are nested more than {MAX_DEPTH} deep")
        for key in {"node": ["id"], "edge": ["source", "target"]}.get(tag, ()):
            if key not in fields:
                self._fail(f"this {tag} has no {key}")
        if tag == "edge" and directed in ("false", "0"):
            self.undirected.add((fields["source"], fields["target"]))

    def _fail(self, cause: str) -> None:
        raise InputError(cause, line=self._parser.CurrentLineNumber)


@contextmanager
def _parsing(name: str, size: int = 0) -> Iterator[None]:
    if size > MAX_BYTES:
        raise InputError(f"this is too large to be read as {name}; save an edge list instead")
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the parsers let errors of many types through
        place = re.search(r"(?:at \(|[Ll]ine )(\d{1,9})", str(error))
        line = int(place[1]) if place else None
        raise InputError(f"this is not valid {name}: {str(error)[:200]}", line=line) from None


def _labelled(graph: Any) -> ArcList:
    """Nodes go by their labels if each has one of its own, and otherwise by their ids."""
    arcs, labels = from_networkx(graph), [label for _, label in graph.nodes(data="label")]
    if all(isinstance(label, str | int) for label in labels) and len(set(labels)) == len(labels):
        return attrs.evolve(arcs, labels=labels)
    if all(isinstance(label, str) for label in arcs.labels):
        numbered = ArcList.of_names(list(graph), arcs.pairs)
        return attrs.evolve(arcs, labels=numbered.labels, pairs=numbered.pairs)
    return arcs
