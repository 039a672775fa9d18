import numpy as np
from numpy.typing import ArrayLike, NDArray

from heurion.plugins.local_search._measure import Measure
from heurion.plugins.local_search._moves import Array, Moves

WHEEL_SLOTS: int
BIN_SHIFT: int

class WrongDelta(Exception): ...

class Annealer:
    moves: Moves
    wheel: NDArray[np.uint8]
    temperature: float
    penalty: float
    penalty_rise: float
    penalty_fall: float
    tried: ArrayLike
    gain: ArrayLike
    rises: ArrayLike
    level_moves: float
    evaluations: int
    best_cost: float
    best_violation: float
    def __init__(self, moves: Moves, cost: Measure, violation: Measure | None) -> None: ...
    @property
    def best(self) -> Array: ...
    def has_delta(self, variant: int) -> bool: ...
    def start_from(self, solution: Array) -> None: ...
    def forget_best(self) -> None: ...
    def audit(self) -> None: ...
    def run(self, steps: int) -> int: ...
