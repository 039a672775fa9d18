from numpy.random import Generator

from heurion.plugins.local_search._guides import Guide
from heurion.plugins.local_search._moves import Array, Moves

class SubsetMoves(Moves):
    def __init__(self, start: Array, fixed: bool, near: Array | None, rng: Generator) -> None: ...

class AssignmentMoves(Moves):
    groups: int
    def __init__(
        self, start: Array, groups: int, near: Array | None, rng: Generator, guide: Guide | None
    ) -> None: ...
