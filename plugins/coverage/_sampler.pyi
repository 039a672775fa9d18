from numpy.typing import ArrayLike

from heurion.plugins.coverage.samples import ReversedArcs
from heurion.problems.kddsp.graph import Nodes

class Sampler:
    alone: ArrayLike
    work: int
    def __init__(self, arcs: ReversedArcs, seed: int) -> None: ...
    def draw(self, count: int, large: int, thinning: int) -> tuple[Nodes, Nodes]: ...
