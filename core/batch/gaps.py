"""By how many percent one objective is worse than another."""

from collections.abc import Iterable, Sequence
from typing import Any

NEGLIGIBLE = 0.02
"""A reference below this share of the values beside it counts as zero."""
LEVEL_WEIGHT = 0.1
"""What a percent on one level of an objective is worth on the level before it."""


def divisor(reference: float, least: float = 0, beside: Iterable[float] = ()) -> float:
    """Returns the value that is 100% in gaps from a reference: as a rule, the reference itself.

    `least` is the problem's `gap_scale`. A percentage of nearly nothing would swamp any mean, so
    where both are negligible, the largest of the values `beside` the reference takes their place.
    """
    own, largest = max(abs(reference), least), max(map(abs, beside), default=0)
    return own if own > NEGLIGIBLE * largest else largest


def gap(objective: Any, reference: float, scale: float, *, maximize: bool) -> Any:
    """Returns by how many percent of `scale` a value, or each of an array, is worse."""
    return (-100 if maximize else 100) * (objective - reference) / (scale or 1) + 0.0


def gap_of_levels(
    levels: Sequence[float], reference: Sequence[float], scale: float, *, maximize: bool
) -> float:
    """Returns the gap on the first level where two objectives differ, weighted by its place.

    `scale` is for the first level. On a later one, the larger of the two values is 100%.
    """
    for place, (own, other) in enumerate(zip(levels, reference, strict=False)):
        if own != other:
            whole = max(abs(own), abs(other)) if place else scale
            return float(LEVEL_WEIGHT**place * gap(own, other, whole, maximize=maximize))
    return 0.0
