from collections.abc import Callable

from heurion.contracts import CompiledDecoder, Search
from heurion.contracts.decoder import Vector

class Function:
    def __init__(self, python: Callable[..., float], arity: int = 0) -> None: ...
    def use_native(self, address: int, arguments: int, owner: object) -> None: ...

class DecoderFunction(Function):
    def __init__(
        self, search: Search, decoder: CompiledDecoder, keys: Vector, prior: Vector | None
    ) -> None: ...

class Measure:
    def __init__(self, name: str, full: Function, sign: int, **deltas: Function) -> None: ...
