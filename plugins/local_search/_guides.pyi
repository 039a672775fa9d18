from typing import Any

import numpy as np
from numpy.typing import NDArray

class Guide:
    def load(self, group_of: NDArray[Any]) -> None: ...

class LoadGuide(Guide):
    def __init__(
        self,
        weights: NDArray[np.float64],
        offsets: NDArray[np.float64],
        softness: float,
        level: float,
    ) -> None: ...

class ConflictGuide(Guide):
    def __init__(
        self, starts: NDArray[np.intp], others: NDArray[np.intp], weight: float
    ) -> None: ...
