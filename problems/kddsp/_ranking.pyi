import numpy as np
from numpy.typing import NDArray

from heurion.problems.kddsp.graph import Nodes
from heurion.problems.kddsp.network import Network

class Ranking:
    def __init__(self, network: Network, factors: NDArray[np.float64]) -> None: ...
    def capsule(self) -> object: ...
    def solution(self) -> Nodes: ...
