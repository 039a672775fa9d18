from heurion.plugins.coverage._swaps import Swaps
from heurion.plugins.coverage.cover import Cover, Duals, Indices
from heurion.problems.kddsp.graph import Weights

class MatrixSwaps(Swaps):
    def __init__(self, cover: Cover, duals: Duals, seed: int) -> None: ...
    def solve(self, preferences: Weights, effort: int, heat: float) -> tuple[int, Indices]: ...
