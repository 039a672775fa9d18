from typing import Any

from numpy.typing import NDArray

class Moves:
    current: NDArray[Any]
    trial: NDArray[Any]
    names: list[str]
    def activate(self, items: NDArray[Any]) -> None: ...
