from heurion.problems.kddsp.graph import Weights
from heurion.problems.kddsp.network import Limits

class Knapsack:
    rate: float
    def __init__(self, limits: Limits) -> None: ...
    def best(self, prices: Weights) -> float: ...
