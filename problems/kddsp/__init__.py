"""Multi-hop influence maximization: the k-d dominating set problem (k-dDSP)."""

from heurion.contracts import Decoder
from heurion.pipeline.hooks import hookimpl
from heurion.problems.kddsp.decoders import DegreeDecoder, KeyDecoder
from heurion.problems.kddsp.graph import Graph
from heurion.problems.kddsp.network import Network
from heurion.problems.kddsp.problem import KdDSP

__all__ = ["Graph", "KdDSP", "Network"]


@hookimpl
def register_problems() -> list[type[KdDSP]]:
    """Offers the problem `kddsp`."""
    return [KdDSP]


@hookimpl
def register_decoders() -> list[type[Decoder]]:
    """Offers the decoders `degree` and `key`."""
    return [DegreeDecoder, KeyDecoder]
