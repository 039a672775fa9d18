from numpy.typing import ArrayLike

from heurion.plugins.coverage.cover import Cover
from heurion.problems.kddsp.graph import Weights

class Lagrangian:
    bound: float
    rate: float
    work: int
    multipliers: ArrayLike
    prices: ArrayLike
    usage: ArrayLike
    def __init__(self, cover: Cover, multipliers: Weights, usage: Weights | None) -> None: ...
    def descend(self, known: float, steps: int) -> None: ...
