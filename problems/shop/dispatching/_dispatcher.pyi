from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from heurion.problems.shop.model import Schedule, Shop
from heurion.rules import Rule

class Dispatcher:
    bias: NDArray[np.float64]
    option_bias: NDArray[np.float64]
    @property
    def makespan(self) -> int: ...
    def __init__(self, shop: Shop, rule: Rule, routing: Rule) -> None: ...
    def run(self, progress: Callable[[], float] = ...) -> int: ...
    def schedule(self) -> Schedule: ...
