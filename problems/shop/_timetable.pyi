import numpy as np
from numpy.typing import NDArray

from heurion.problems.shop._costs import Costs
from heurion.problems.shop.arrays import Indices
from heurion.problems.shop.model import Schedule, Shop

class Timetable:
    work: int
    preference: dict[str, float]
    option_bias: NDArray[np.float64]
    def __init__(self, shop: Shop, costs: Costs) -> None: ...
    def lay_out(
        self, order: Indices, option: Indices, worker: Indices, fill_gaps: bool
    ) -> bool: ...
    def load(self, schedule: Schedule) -> None: ...
    def close_gaps(self, order: Indices, until_work: int) -> int: ...
    def schedule(self) -> Schedule: ...
