from numpy.typing import ArrayLike

from heurion.problems.kddsp.graph import Nodes

class Paths:
    searched: int
    work: int
    through: ArrayLike
    arrivals: ArrayLike
    distance: ArrayLike
    departures: ArrayLike
    def __init__(self, offsets: Nodes, targets: Nodes) -> None: ...
    def search(self, source: int) -> None: ...
