"""Takes a sample of what is too much to draw."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def spread(items: Sequence[T], limit: int) -> list[T]:
    """Returns at most `limit` of the items, evenly spaced."""
    return [items[i] for i in np.linspace(0, len(items) - 1, min(limit, len(items)), dtype=int)]
