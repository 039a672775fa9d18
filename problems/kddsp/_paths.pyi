import numpy as np
from numpy.typing import ArrayLike, NDArray

class Paths:
    searched: int
    work: int
    through: ArrayLike
    arrivals: ArrayLike
    distance: ArrayLike
    departures: ArrayLike
    def __init__(self, offsets: NDArray[np.int32], targets: NDArray[np.int32]) -> None: ...
    def search(self, source: int) -> None: ...
