"""A solution as a table for people: the chosen nodes, by what each adds to those above it."""

import heapq
from typing import Any, Self

import attrs
import numpy as np

from heurion.io.columns import find_table
from heurion.io.files import Source
from heurion.io.headers import Titles
from heurion.io.spreadsheets import csv_file, unguarded
from heurion.io.tables import is_workbook
from heurion.io.xlsx import Tab, workbook_file
from heurion.problems.kddsp._simulation import Simulation
from heurion.problems.kddsp.checker import simulate
from heurion.problems.kddsp.graph import Nodes, Weights
from heurion.problems.kddsp.network import Network

SORTING_ROUNDS = 3
"""How often the nodes of a cascade are sorted by what they add in their present order."""


@attrs.frozen(eq=False)
class Shortlist:
    """The nodes of a solution in greedy order, so that its first rows serve for a smaller limit."""

    network: Network
    nodes: Nodes
    gains: Weights
    """What each node adds, in ticks. Under a budget, the order is by gain over cost."""

    @classmethod
    def of(cls, network: Network, solution: Nodes) -> Self:
        """Ranks these nodes. The gains add up to the objective."""
        nodes, sizes = np.sort(np.asarray(solution, np.int32)), np.ones(len(network.graph))
        if network.costs and network.budget is not None:
            sizes = network.costs.ticks + 1e-9
        rank = _by_simulation if network.is_cascade else _by_search
        return cls(network, *rank(network, nodes, sizes))

    def columns(self) -> dict[str, list[float]]:
        """Returns the table's numbers by their titles, in the user's terms."""
        network, totals = self.network, self.gains.cumsum()

        def shown(ticks: Weights) -> list[float]:
            if network.is_cascade:
                return [float(f"{network.shown(amount):.6g}") for amount in ticks.tolist()]
            return [network.shown(int(amount)) for amount in ticks.tolist()]

        table = {
            "adds": shown(self.gains),
            "total": shown(totals),
            "k": list(range(1, len(totals) + 1)),
            "share": (totals / (network.weights.sum() or 1)).round(5).tolist(),
        }
        if costs := network.costs:
            table["cost"] = list(map(costs.shown, costs.ticks[self.nodes].tolist()))
            table["spend"] = list(map(costs.shown, costs.ticks[self.nodes].cumsum().tolist()))
        return table

    def as_csv(self) -> bytes:
        """Returns the table as the content of a CSV file."""
        return csv_file(self._rows())

    def as_xlsx(self) -> bytes:
        """Returns the table as the content of a workbook."""
        header, *rows = self._rows()
        return workbook_file([Tab("Picks", header, rows)])

    def _rows(self) -> list[tuple[Any, ...]]:
        table, labels = self.columns(), [self.network.graph.labels[node] for node in self.nodes]
        # A spreadsheet keeps only 15 digits of a number.
        cells = [x if isinstance(x, int) and abs(x) < 10**15 else str(x) for x in labels]
        return [("node", *table), *zip(cells, *table.values(), strict=True)]


def read_shortlist(source: Source) -> list[str]:
    """Returns the labels in the column `node` of a table."""
    column = find_table(source, Titles({"node": ""}), ["node"])["node"].filled().intact()
    return column.read(str if is_workbook(source) else unguarded)


def _by_search(network: Network, nodes: Nodes, sizes: Weights) -> tuple[Nodes, Weights]:
    reach, unreached = network.forward(), network.weights.copy()
    queue = [(-np.inf, node) for node in nodes.tolist()]
    order, gains, left = [], [], unreached.sum()
    while queue:  # gains only fall, so an old one is an upper bound
        _, node = heapq.heappop(queue)
        members = reach.union(np.array([node] if left else [], np.int32))
        gain = unreached[members].sum()
        if queue and (entry := (-gain / sizes[node], node)) > queue[0]:
            heapq.heappush(queue, entry)
        else:
            unreached[members], left = 0, left - gain
            order.append(node)
            gains.append(gain)
    return np.array(order, np.int32), np.array(gains)


def _by_simulation(network: Network, nodes: Nodes, sizes: Weights) -> tuple[Nodes, Weights]:
    """The last pass repeats the checker's runs, so that the gains add up to its estimate."""
    simulation, runs = Simulation(network), len(simulate(network, nodes))
    gains = network.expected_step(network.weights)[nodes] + network.weights[nodes]
    for count in [runs // 4] * SORTING_ROUNDS + [runs]:
        nodes = nodes[np.argsort(-gains / sizes[nodes], kind="stable")]
        gains = simulation.run(nodes, 0, count)[1] / count
    return nodes, gains
