from typing import Any

from numpy.random import Generator
from numpy.typing import NDArray

from heurion.plugins.local_search._guides import Guide
from heurion.plugins.local_search._moves import Moves

class SubsetMoves(Moves):
    def __init__(
        self, start: NDArray[Any], fixed_count: bool, near: NDArray[Any] | None, rng: Generator
    ) -> None: ...

class AssignmentMoves(Moves):
    groups: int
    def __init__(
        self,
        start: NDArray[Any],
        groups: int,
        near: NDArray[Any] | None,
        rng: Generator,
        guide: Guide | None,
    ) -> None: ...
