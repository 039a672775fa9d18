import numpy as np
from numpy.typing import NDArray

def fill(
    data: bytes,
    offset: int,
    line: int,
    limit: int,
    values: NDArray[np.int64] | None,
    first: NDArray[np.int64] | None,
    lines: NDArray[np.int64] | None,
) -> tuple[int, int, int, int]: ...
