"""GraphML and GML."""

import re
from array import array
from xml.parsers import expat

import attrs

from heurion.errors import InputError
from heurion.problems.kddsp.readers.arcs import ArcList
from heurion.problems.kddsp.readers.objects import from_networkx

MAX_GML_BYTES = 32 * 2**20
GML_GRAPH = re.compile(r"(?:^|\s)graph\s*\[")


def read_gml(text: str) -> ArcList:
    """Nodes go by their labels if each has one of its own, and otherwise by their ids."""
    import networkx

    if len(text) > MAX_GML_BYTES:
        raise InputError(f"GML is limited to {MAX_GML_BYTES >> 20} MiB; save an edge list instead")
    try:
        # Published files repeat edges without saying so, which networkx would refuse.
        graph = networkx.parse_gml(GML_GRAPH.sub(r"\g<0> multigraph 1 ", text, 1), label=None)
    except Exception as error:  # its parser lets errors of many types through
        place = re.search(r"at \((\d{1,9}), \d+\)", str(error))
        line = int(place[1]) if place else None
        raise InputError(f"this is not valid GML: {str(error)[:200]}", line=line) from None
    arcs, labels = from_networkx(graph), [label for _, label in graph.nodes(data="label")]
    if all(isinstance(label, str | int) for label in labels) and len(set(labels)) == len(labels):
        return attrs.evolve(arcs, labels=labels)
    return arcs


def read_graphml(data: bytes) -> ArcList:
    """Streams the file, whose tree would take many times its size. Nodes go by their ids."""
    parser = expat.ParserCreate("utf-8", namespace_separator=" ")
    numbers: dict[str, int] = {}
    ends, mutual = array("i"), array("b")
    opened: list[str] = []
    undirected = [False]  # by default, for each graph that is open
    graphs = 0

    def fail(cause: str) -> InputError:
        return InputError(cause, line=parser.CurrentLineNumber)

    def number(fields: dict[str, str], key: str) -> int:
        if key not in fields:
            raise fail(f"this {opened[-1]} has no {key}")
        return numbers.setdefault(fields[key], len(numbers))

    def start(name: str, fields: dict[str, str]) -> None:
        nonlocal graphs
        parent, tag = opened[-1] if opened else "", name.rpartition(" ")[2]
        opened.append(tag)
        if tag == "graph":
            undirected.append(fields.get("edgedefault") == "undirected")
            graphs += parent == "graphml"
            if graphs > 1:
                raise fail("the file holds a second graph; save each in a file of its own")
        elif parent == "graph" and tag == "node":
            number(fields, "id")
        elif parent == "graph" and tag == "edge":
            ends.extend((number(fields, "source"), number(fields, "target")))
            own = fields.get("directed")
            mutual.append(undirected[-1] if own is None else own in ("false", "0"))
        elif parent == "graph" and tag == "hyperedge":
            raise fail("hyperedges are not supported")

    def end(_: str) -> None:
        if opened.pop() == "graph":
            undirected.pop()

    def refuse_entity(*_: object) -> None:
        raise fail("XML entities are not supported")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(data.lstrip(), True)
    except expat.ExpatError as error:
        raise fail(f"this is not valid XML: {str(error).partition(': line')[0]}") from None
    return ArcList.of_names(list(numbers), ends, mutual)
