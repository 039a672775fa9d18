"""The formats that networkx and SciPy read."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.parsers import expat

import numpy as np

from heurion.errors import InputError
from heurion.problems.kddsp.readers.arcs import ArcList, Layout, require_size
from heurion.problems.kddsp.readers.objects import from_networkx, node_columns

MAX_BYTES, MAX_ELEMENTS, MAX_DEPTH = 64 * 2**20, 2_000_000, 50
"""networkx holds a whole document, in about twenty times its size."""
GRAPHML_ROOT = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
GROUP = re.compile(rb"<node(?=\s[^<>]*+(?<!/)>(?:[^<]++|<(?!/?node\b|graph\b))*+<graph\b)")
"""The start of a node that holds a graph. networkx enters that only if it is marked as in yEd."""
GRAPHML_MARKS = re.compile(rb"""\s(?:edgedefault|directed|yfiles\.foldertype)\s*=\s*["']\w+["']""")


def read_matrix_market(data: bytes, layout: Layout) -> ArcList:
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
    arcs = ArcList(range(1, nodes + 1), pairs, symmetry != "general")
    return arcs.with_entries(matrix.data[:entries].real.astype(float), layout)


def read_gml(data: bytes, layout: Layout) -> ArcList:
    """Reads GML. Published files repeat edges without saying so, which networkx would refuse."""
    import networkx

    with _parsing("GML", len(data) * 2):
        text = re.sub(r"(?:^|\s)graph\s*\[", r"\g<0> multigraph 1 ", data.decode(), count=1)
        return _labelled(networkx.parse_gml(text, label=None), layout)


def read_graphml(data: bytes, layout: Layout) -> ArcList:
    """Reads GraphML. networkx is shown arcs only, since it refuses a mix of arcs and edges."""
    import networkx

    with _parsing("GraphML", len(data)):
        outline = _Outline(data)
        arcs_only = GRAPHML_MARKS.sub(b"", data.lstrip())
        arcs_only = GROUP.sub(b'<node yfiles.foldertype="group"', arcs_only)
        arcs_only = re.sub(rb"<graph(?=[\s>])", b'<graph edgedefault="directed"', arcs_only)
        graph = networkx.parse_graphml(
            arcs_only.decode().replace("<graphml>", GRAPHML_ROOT), force_multigraph=True
        )
    outline.require_all(graph)
    arcs = _labelled(graph, layout)
    arcs.mutual = np.array([edge in outline.undirected for edge in graph.edges()], bool)
    return arcs


def read_gexf(data: bytes, layout: Layout) -> ArcList:
    """Reads Gephi's GEXF."""
    import networkx

    with _parsing("GEXF", len(data)):
        outline = _Outline(data)
        graph = networkx.read_gexf(io.BytesIO(data.lstrip()))
    outline.require_all(graph)
    return _labelled(graph, layout)


def read_json(data: bytes, layout: Layout) -> ArcList:
    """Reads the nodes and links of networkx and D3."""
    import networkx

    _require_few(max(data.count(b"{") + data.count(b"["), data.count(b",") // 4))
    with _parsing("JSON of nodes and links", len(data)):
        fields = json.loads(data)
        links = fields["links" if "links" in fields else "edges"]
        nodes = fields.get("nodes", [])
        # Where nodes have no ids, D3's links give either their places or their names.
        by_name = any(isinstance(link["source"], str) for link in links[:1])
        key = "name" if by_name and not any("id" in node for node in nodes) else "id"
        fields |= {"nodes": nodes, "links": links, "edges": links, "multigraph": True}
        graph = networkx.node_link_graph(fields, directed=True, name=key)
    if 0 < len(nodes) < len(graph):
        raise InputError(f"a link has the node {list(graph)[len(nodes)]!r}, which is not listed")
    return _labelled(graph, layout)


def read_pajek(data: bytes, layout: Layout) -> ArcList:
    """Reads Pajek. networkx takes all that follows the first list of arcs or edges to be of it."""
    import networkx

    with _parsing("Pajek", len(data)):
        text = re.sub(r"(?m)^[ \t]*(?:%.*)?\n", "", data.decode() + "\n")
        text = re.sub(r"(?im)^\*(?:arcs|edges).*\n(?=\*|\Z)", "", text)
        parts = " ".join(re.findall(r"(?m)^\*(\w+)", text.lower()))
        if not re.fullmatch("(network )?vertices( arcs| edges| matrix)?", parts):
            raise InputError("expected *Vertices, and then either *Arcs, *Edges or *Matrix")
        graph = networkx.parse_pajek(text)
        if len(graph) != int(re.findall(r"(?i)\*vertices\s+(\d+)", text)[0]):
            raise InputError("each vertex needs a line with a label of its own")
    return _labelled(graph, layout)


class _Outline:
    """A first pass over XML, which refuses what would exhaust memory or be misread by networkx."""

    def __init__(self, data: bytes) -> None:
        _require_few(data.count(b"<") - data.count(b"</"))
        self.undirected: set[tuple[str, str]] = set()
        self._counts: Counter[str] = Counter()
        self._defaults = ["true"]  # whether edges are directed, within each open element
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler = self._open
        parser.EndElementHandler = lambda _: self._defaults.pop()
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


def _require_few(elements: int) -> None:
    if elements > MAX_ELEMENTS:
        raise InputError(f"this has more than {MAX_ELEMENTS:,} elements; save an edge list instead")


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
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"this is not valid {name}: {cause[:200]}", line=line) from None


def _labelled(graph: Any, layout: Layout) -> ArcList:
    """Nodes go by their labels if each has one of its own, and otherwise by their ids."""
    arcs = from_networkx(graph, layout)
    for key in ("label", "name"):
        labels = [label for _, label in graph.nodes(data=key)]
        are_names = labels != arcs.labels and all(isinstance(x, str | int) for x in labels)
        if are_names and len(set(labels)) == len(labels):
            arcs.labels, arcs.aliases = labels, arcs.labels
            arcs.attributes = node_columns(graph, labels)
            return arcs
    if all(isinstance(label, str) for label in arcs.labels):
        numbered = ArcList.of_names(list(graph), arcs.pairs)
        arcs.labels, arcs.pairs = numbered.labels, numbered.pairs
    return arcs
