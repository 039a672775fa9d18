"""Decoders that rank the nodes and take the first k."""

from typing import TYPE_CHECKING

import attrs
import numpy as np

from heurion.contracts.decoder import CompiledDecoder, Vector
from heurion.problems.kddsp._ranking import Ranking
from heurion.problems.kddsp.graph import Graph, Nodes

if TYPE_CHECKING:
    from heurion.contracts.search import Search


@attrs.frozen
class KeyDecoder(CompiledDecoder):
    """Picks the k nodes of highest key * prior: the paper's decoder without the degree factor."""

    name = "key"
    problems = ("kddsp",)

    def factors(self, graph: Graph) -> Vector:
        return np.ones(len(graph))

    def kernel(self, search: "Search") -> Ranking:
        return Ranking(search.instance, self.factors(search.instance.graph))

    def encode(self, search: "Search", solution: Nodes) -> Vector:
        keys = np.zeros(self.size(search))
        keys[solution] = 1
        return keys


@attrs.frozen
class DegreeDecoder(KeyDecoder):
    """Picks the k nodes of highest out-degree * key * prior: Eq. 10 and 11 of the paper."""

    name = "degree"

    def factors(self, graph: Graph) -> Vector:
        return graph.successors.degrees.astype(np.float64)
