from numpy.random import Generator

from heurion.plugins.local_search._moves import Array, Moves

class OrderMoves(Moves):
    def __init__(self, start: Array, near: Array | None, rng: Generator) -> None: ...

class KeyMoves(OrderMoves):
    def __init__(self, start: Array, rng: Generator) -> None: ...
