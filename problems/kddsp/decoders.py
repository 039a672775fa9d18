"""Decoders that rank the nodes and take the first k."""

import attrs
import numpy as np

from heurion.contracts import Search
from heurion.contracts.decoder import CompiledDecoder, Vector
from heurion.errors import InputError
from heurion.problems.kddsp._ranking import Ranking
from heurion.problems.kddsp.graph import Nodes
from heurion.problems.kddsp.network import Network
from heurion.problems.kddsp.scores import weighted_degrees


@attrs.frozen
class KeyDecoder(CompiledDecoder):
    """Picks the k nodes of highest key * prior: the paper's decoder without the degree factor."""

    name = "key"
    problems = ("kddsp",)

    def factors(self, network: Network) -> Vector:
        """Returns what each node's key is multiplied by."""
        return np.ones(len(network.graph))

    def kernel(self, search: Search) -> Ranking:
        """Returns the state of one thread."""
        if search.instance.is_cascade:
            raise InputError(
                f"the decoder {self.name!r} takes no probabilities; use the default solver"
            )
        return Ranking(search.instance, self.factors(search.instance))

    def encode(self, search: Search, solution: Nodes) -> Vector:
        """Returns keys of 1 for these nodes, and of 0 for the others."""
        keys = np.zeros(self.size(search))
        keys[solution] = 1
        return keys


@attrs.frozen
class DegreeDecoder(KeyDecoder):
    """Picks the k nodes of highest out-degree * key * prior: Eq. 10 and 11 of the paper.

    With values, a successor counts for more or less by its value. With a budget, the product is
    divided by the node's cost, and nodes are taken in that order while they fit.
    """

    name = "degree"

    def factors(self, network: Network) -> Vector:
        """Returns each node's out-degree, over its share of the limits."""
        return weighted_degrees(network) / network.limits.sizes
