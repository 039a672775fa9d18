import numpy as np
from numpy.typing import NDArray

from heurion.plugins.shop_search.general.walker import WalkParameters
from heurion.problems.shop._costs import Costs
from heurion.problems.shop.arrays import Indices, Times
from heurion.problems.shop.model import Schedule, Shop

class Walk:
    onward: float
    cost: float
    last_score: float
    best_cost: float
    best_is_feasible: bool
    stagnation: int
    stuck: bool
    def __init__(
        self,
        shop: Shop,
        costs: Costs,
        aim: Times,
        aim_weight: NDArray[np.float64],
        parameters: WalkParameters,
        seed: int,
    ) -> None: ...
    def start(self, order: Indices, option: Indices, worker: Indices) -> None: ...
    def advance(self, iterations: int, patience: int) -> int: ...
    def best(self) -> Schedule: ...
