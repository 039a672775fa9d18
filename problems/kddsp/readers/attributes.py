"""The costs and values of nodes: from a table, a data frame, dictionaries or a graph."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from heurion.errors import InputError
from heurion.io.columns import find_table
from heurion.io.files import Source
from heurion.io.headers import Titles
from heurion.problems.kddsp.graph import Graph, Weights
from heurion.problems.kddsp.readers.amounts import from_objects, from_texts
from heurion.problems.kddsp.readers.objects import ROLES, is_networkx, node_columns

TITLES = Titles(
    {"node": "id, user, account, handle, username, name, label", "cost": "price, fee", "value": ""}
)
MAX_AMOUNT = 1e18


@attrs.frozen
class _Rows:
    labels: Sequence[object]
    amounts: Mapping[str, Weights]
    unused: Sequence[str] = ()
    error: Callable[[str, int], InputError] = lambda cause, _: InputError(
        f"problem.attributes: {cause}"
    )


def read_attributes(given: Any, graph: Graph) -> tuple[dict[str, Weights], Sequence[str]]:
    """Returns each node's `cost`, `value` or both, and the titles of the columns left unused.

    A node that has no row, or an empty cell, gets NaN.
    """
    rows = _from_file(given) if isinstance(given, Path) else _from_object(given)
    if not rows.amounts:
        raise InputError("problem.attributes has neither a cost nor a value for any node")
    nodes, seen = [graph.find(label) for label in rows.labels], set()
    for row, node in enumerate(nodes):
        if node is None:
            others = nodes.count(None) - 1
            more = f" ({others:,} more rows name unknown nodes)" if others else ""
            raise rows.error(graph.unknown(rows.labels[row]) + more, row)
        if node in seen:
            raise rows.error(f"node {rows.labels[row]!r} is listed twice", row)
        seen.add(node)
    found = {}
    for role, amounts in rows.amounts.items():
        for row in np.flatnonzero((amounts < 0) | (amounts > MAX_AMOUNT))[:1].tolist():
            cause = f"the {role} of {rows.labels[row]!r} is {amounts[row]:g}"
            raise rows.error(f"{cause}, but must be from 0 to {MAX_AMOUNT:g}", row)
        found[role] = np.full(len(graph), np.nan)
        found[role][np.array(nodes, np.intp)] = amounts
    return found, rows.unused


def _from_file(path: Path) -> _Rows:
    columns = find_table(Source.open(path), TITLES, ["node"])
    table = columns["node"].table
    amounts = {
        role: from_texts(column.texts, table.sheet.delimiter, role, column.error)[column.codes]
        for role, column in columns.items()
        if role in ROLES
    }
    unused = [column.title for column in table.columns if column not in columns.values()]
    return _Rows(columns["node"].filled().intact().read(), amounts, unused, table.error)


def _from_object(given: Any) -> _Rows:
    if is_networkx(given):
        given = node_columns(given)
    if hasattr(given, "columns"):
        keys = list(given.columns)
        places = TITLES.find([str(key) for key in keys])
        if "node" not in places and not hasattr(given, "index"):
            raise InputError("problem.attributes needs a column 'node'")
        labels = list(given[keys[places["node"]]] if "node" in places else given.index)
        cells = {role: list(given[keys[at]]) for role, at in places.items() if role in ROLES}
        unused = [str(key) for at, key in enumerate(keys) if at not in places.values()]
    elif isinstance(given, Mapping) and all(
        role in ROLES and hasattr(column, "items") for role, column in given.items()
    ):
        columns = {role: dict(column.items()) for role, column in given.items()}
        labels = list({label: None for column in columns.values() for label in column})
        cells, unused = {role: list(map(c.get, labels)) for role, c in columns.items()}, []
    else:
        raise InputError(
            "problem.attributes takes a file, a data frame, a graph, true for the graph's own, or"
            ' dictionaries such as {"cost": {node: 5}}'
        )
    return _Rows(
        labels, {role: from_objects(column, role) for role, column in cells.items()}, unused
    )
