"""What the page lists beside a plan: the user's own columns, and why each order is late."""

from collections.abc import Sequence

from heurion.problems.shop.display.lateness import reasons
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.replanning.background import Background


def annotations(shop: Shop, schedule: Schedule) -> dict[str, dict[str, Sequence[str]]]:
    """Returns texts by title for the "jobs", "operations" and "machines" of a whole plan."""
    background = Background.of(shop)
    found = {axis: background.columns(axis) for axis in ("jobs", "operations")}
    if shop.has_due_dates:
        found["jobs"]["Why late"] = reasons(shop, schedule)
    centres = background.tables.centres if background.tables else ()
    found["machines"] = {"Work centre": centres} if any(centres) else {}
    return {axis: {t: list(c) for t, c in columns.items()} for axis, columns in found.items()}
