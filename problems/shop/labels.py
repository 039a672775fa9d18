"""What a shop's user calls its parts, and how they count time."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import attrs
import numpy as np

Name = int | str


@attrs.frozen(eq=False, kw_only=True)
class Labels:
    """The names and the unit of time that messages, results and charts use."""

    jobs: Sequence[Name] = attrs.field(repr=False)
    operations: Sequence[Name] = attrs.field(repr=False)
    """Distinct within each job."""
    machines: Sequence[Name] = attrs.field(repr=False)
    workers: Sequence[Name] = attrs.field(default=(), repr=False)
    families: Sequence[Name] = attrs.field(default=("",), repr=False)
    decimals: int = 0
    """A tick is the user's unit of time divided by ten to this power."""
    origin: datetime | None = None
    """In a shop with dates, the local time of tick 0. A tick is then a minute."""
    frozen_until: int = 0
    """Operations that start before this tick were taken over from an earlier plan."""
    remarks: tuple[str, ...] = ()
    """What the summary should add about how the shop was read."""
    source: Any = attrs.field(default=None, repr=False)
    """What the reader keeps for the writer, such as the user's own columns. It is None, or a
    `replanning.background.Background`; ask `Background.of(shop)` for it."""

    def show(self, ticks: Any) -> Any:
        """Returns a length of time, or an array of them, in the user's unit.

        Below `MAX_HORIZON` a quotient has at most 15 digits, so the float prints as that decimal.
        """
        return ticks / 10**self.decimals if self.decimals else ticks

    def length(self, ticks: int) -> str:
        """Returns a length of time for a message, with its unit if the shop has dates."""
        return f"{ticks} min" if self.origin else str(self.show(ticks))

    def moment(self, ticks: Any) -> Any:
        """Returns a point in time, or an array of them, as results give it.

        That is a date such as `2027-03-22T06:00` if the shop has dates, and otherwise a number.
        """
        if self.origin is None:
            return self.show(ticks)
        return (np.datetime64(self.origin, "m") + np.asarray(ticks, np.int64)).astype(str)
