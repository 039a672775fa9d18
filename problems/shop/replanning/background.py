"""What a shop's reader and its replanning know beyond the model, kept for writing the plan."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.problems.shop.arrays import Indices, indices
from heurion.problems.shop.labels import Name
from heurion.problems.shop.model import Shop
from heurion.problems.shop.replanning.facts import Facts, Status, apply_facts
from heurion.problems.shop.replanning.freeze import hold_setups

Columns = Mapping[str, NDArray[np.object_]]
"""Texts by the title of their column."""


@attrs.frozen(eq=False)
class TableDetails:
    """What a planner's tables hold beside the shop."""

    jobs: Columns
    operations: Columns
    centres: Sequence[str]
    """Each machine's work centre, or an empty text."""
    unit: str
    """That of the times, such as `hours`, or an empty text."""
    fingerprint: str
    """Changes when anything does that the plan depends on, but for progress."""


@attrs.frozen(eq=False)
class Background:
    """A shop's `labels.source`. Its arrays are by the jobs and operations of `shop`."""

    shop: Shop
    """As it was given, before any fact was applied."""
    tables: TableDetails | None = None
    progress: Facts | None = None
    now: float | None = None
    """In the user's unit, which in a shop with dates counts minutes from this very moment."""
    earlier: Facts | None = None
    """The plan of `--start`."""
    dropped: Sequence[tuple[Name, Name]] = ()
    """The jobs and operations of that plan that the shop no longer has."""
    keeps_start: bool = False
    """Whether that plan is to be retimed with no search."""
    kept: Indices = attrs.field()
    """The operations that the planned shop has, with the begun ones."""
    status: Indices = attrs.field()
    """What the plan is to say of each of those."""

    @kept.default
    def _all_operations(self) -> Indices:
        return indices(np.arange(self.shop.operations))

    @status.default
    def _all_open(self) -> Indices:
        return np.full(len(self.kept), Status.OPEN, np.int32)

    @classmethod
    def of(cls, shop: Shop) -> "Background":
        """Returns a shop's background, which is blank if the shop came from elsewhere."""
        source = shop.labels.source
        return source if isinstance(source, cls) else cls(shop)

    def remainder(self, facts: Facts | None, now: float, shop: Shop | None = None) -> Shop:
        """Returns what these facts leave to plan, of `self.shop` or of a copy with other goals."""
        shop, facts = shop or self.shop, facts or Facts.none(self.shop.operations)
        if not now and not (facts.status > Status.OPEN).any():
            return self.attach(shop)
        left = apply_facts(shop, facts, now)
        background = attrs.evolve(self, kept=left.kept, status=left.status)
        planned = facts.take(background.open_operations(left.shop))
        start = np.ceil(np.round(planned.start * 10**left.shop.labels.decimals, 6))
        part = hold_setups(left.shop, planned.machine, start)
        return background.attach(part, *counted("operations", left.counts))

    def open_operations(self, part: Shop) -> Indices:
        """Returns the numbers that a remainder's operations have in `self.shop`."""
        return self.kept[part.frozen.operations] if part.frozen else self.kept

    def present(self, shop: Shop) -> int:
        """Returns the tick that parts the past from the plan. A freeze may reach beyond it."""
        if self.now is None:
            return shop.labels.frozen_until
        return round(self.now * 10.0**shop.labels.decimals)

    def attach(self, shop: Shop, *remarks: str) -> Shop:
        """Returns the shop with this background, and with more remarks for its summary."""
        if shop.frozen:
            whole = self.attach(shop.frozen.shop, *remarks)
            shop = attrs.evolve(shop, frozen=attrs.evolve(shop.frozen, shop=whole))
        labels = attrs.evolve(shop.labels, source=self, remarks=(*shop.labels.remarks, *remarks))
        return attrs.evolve(shop, labels=labels)

    def columns(self, axis: str) -> dict[str, Any]:
        """Returns the user's own columns for the "jobs" or "operations" of the planned shop."""
        rows = self.kept if axis == "operations" else np.unique(self.shop.job[self.kept])
        own = getattr(self.tables, axis, {})
        return {title: cells[rows] for title, cells in own.items()}


def counted(subject: str, counts: Mapping[str, int]) -> list[str]:
    """Returns a remark such as `operations: 3 done, 1 running`, unless all counts are 0."""
    said = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return [f"{subject}: {said}"] if said else []
