from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

class Moves:
    current: Array
    trial: Array
    names: list[str]
    def activate(self, items: Array) -> None: ...
