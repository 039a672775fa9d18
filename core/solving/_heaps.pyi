from numpy.typing import ArrayLike

class Heaps:
    def __init__(self, capacities: ArrayLike, *, breaks_ties: bool = True) -> None: ...
