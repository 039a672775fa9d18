import numpy as np
from numpy.typing import NDArray

from heurion.problems.shop._timetable import Timetable
from heurion.problems.shop.dispatching._dispatcher import Dispatcher
from heurion.problems.shop.model import Schedule, Shop

class DispatchKernel:
    def __init__(self, dispatcher: Dispatcher, scale: float, option_scale: float) -> None: ...
    def capsule(self) -> object: ...
    def solution(self) -> Schedule: ...

class TimetableKernel:
    def __init__(
        self,
        shop: Shop,
        timetable: Timetable,
        priority: NDArray[np.float64],
        scale: float,
        option_scale: float,
    ) -> None: ...
    def capsule(self) -> object: ...
    def solution(self) -> Schedule: ...
