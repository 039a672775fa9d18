"""A solution as a table for people: the chosen nodes, by what each adds."""

import heapq

import numpy as np
from numpy.typing import NDArray

from heurion.io.files import Source
from heurion.io.spreadsheets import csv_file, unguarded
from heurion.io.tables import sheets
from heurion.problems.kddsp.graph import Network, Nodes

HEADER = ("node", "adds", "total")


def marginal_gains(network: Network, solution: Nodes) -> tuple[Nodes, NDArray[np.int64]]:
    """The chosen nodes in greedy order, and what each reaches that none before it does."""
    reach, covered = network.forward(), np.zeros(len(network.graph), bool)
    queue = [(-len(covered) - 1, node) for node in sorted(solution.tolist())]
    nodes, gains = [], []
    while queue:  # gains only fall, so a stale one is an upper bound
        _, node = heapq.heappop(queue)
        members = reach.union(np.array([node], np.int32))
        gain = int(np.count_nonzero(~covered[members]))
        if queue and (-gain, node) > queue[0]:
            heapq.heappush(queue, (-gain, node))
        else:
            covered[members] = True
            nodes.append(node)
            gains.append(gain)
    return np.array(nodes, np.int32), np.array(gains, np.int64)


def write_shortlist(network: Network, solution: Nodes) -> bytes:
    nodes, gains = marginal_gains(network, solution)
    labels = (network.graph.labels[node] for node in nodes)
    cells = (label if isinstance(label, int) else str(label) for label in labels)
    return csv_file([HEADER, *zip(cells, gains, gains.cumsum(), strict=True)])


def read_shortlist(source: Source) -> list[str]:
    rows = sheets(source, lambda line: line.lower().startswith(HEADER[0]))[0].rows()
    line, header = next(rows, (None, [""]))
    if header[0].lower() != HEADER[0]:
        raise source.error(f"expected a result, or a table headed {', '.join(HEADER)}", line)
    return [unguarded(cells[0]) for _, cells in rows]
