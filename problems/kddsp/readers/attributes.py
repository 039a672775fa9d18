"""The costs and values of nodes: from a table, a data frame, dictionaries or a graph."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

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
Columns = dict[str, Weights]


def read_attributes(given: Any, graph: Graph) -> tuple[Columns, list[str]]:
    """Returns each node's `cost`, `value` or both, and the titles of the columns left unused.

    A node that has no row, or an empty cell, gets NaN.
    """
    if not isinstance(given, Path):
        labels, cells, unused = _from_object(given)
        amounts = {role: from_objects(column, role) for role, column in cells.items()}
        return _by_node(graph, labels, amounts, _option_error), unused
    columns = find_table(Source.open(given), TITLES, ["node"])
    table = columns["node"].table
    amounts = {
        role: from_texts(column.texts, table.sheet.delimiter, role, column.error)[column.codes]
        for role, column in columns.items()
        if role in ROLES
    }
    unused = [column.title for column in table.columns if column not in columns.values()]
    return _by_node(graph, columns["node"].filled().intact().read(), amounts, table.error), unused


def _option_error(cause: str, row: int) -> InputError:
    return InputError(f"problem.attributes: {cause}")


def _by_node(
    graph: Graph, labels: list[Any], columns: Columns, error: Callable[[str, int], InputError]
) -> Columns:
    """Puts the rows in the order of the graph's nodes. `error` takes a cause and a row."""
    if not columns:
        raise InputError("problem.attributes has neither a cost nor a value for any node")
    nodes, seen = [graph.find(label) for label in labels], set()
    for row, node in enumerate(nodes):
        if node is None:
            others = nodes.count(None) - 1
            more = f" ({others:,} more rows name unknown nodes)" if others else ""
            raise error(graph.unknown(labels[row]) + more, row)
        if node in seen:
            raise error(f"node {labels[row]!r} is listed twice", row)
        seen.add(node)
    found = {role: np.full(len(graph), np.nan) for role in columns}
    for role, amounts in columns.items():
        for row in np.flatnonzero((amounts < 0) | (amounts > MAX_AMOUNT))[:1].tolist():
            cause = f"the {role} of {labels[row]!r} is {amounts[row]:g}"
            raise error(f"{cause}, but must be from 0 to {MAX_AMOUNT:g}", row)
        found[role][np.array(nodes, np.intp)] = amounts
    return found


def _from_object(given: Any) -> tuple[list[Any], dict[str, list[Any]], list[str]]:
    """Returns the labels, the cells of each role, and the titles of the other columns."""
    if is_networkx(given):
        given = node_columns(given, given)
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
    return labels, cells, unused
