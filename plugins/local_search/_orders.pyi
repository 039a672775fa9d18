from typing import Any

from numpy.random import Generator
from numpy.typing import NDArray

from heurion.plugins.local_search._moves import Moves

class OrderMoves(Moves):
    def __init__(self, start: NDArray[Any], near: NDArray[Any] | None, rng: Generator) -> None: ...

class KeyMoves(OrderMoves):
    def __init__(self, start: NDArray[Any], rng: Generator) -> None: ...
