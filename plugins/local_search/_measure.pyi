from collections.abc import Callable

from heurion.contracts._binding import Binding
from heurion.contracts.decoder import Vector

class Function:
    def __init__(
        self,
        python: Callable[..., float],
        arity: int = 0,
        address: int = 0,
        arguments: int = 0,
        owner: object = None,
    ) -> None: ...

class DecoderFunction(Function):
    def __init__(
        self,
        binding: Binding,
        keys: Vector,
        prior: Vector | None,
        sign: int,
        on_best: Callable[[float], None],
    ) -> None: ...

class Measure:
    def __init__(
        self,
        name: str,
        full: Function,
        sign: int,
        *,
        reversal: Function | None = None,
        shift: Function | None = None,
        swap: Function | None = None,
        change: Function | None = None,
    ) -> None: ...
