"""Times and lists of jobs, as the summary and the reasons for lateness give them."""

from collections.abc import Callable
from typing import Any

from heurion.problems.shop.model import Shop
from heurion.problems.shop.replanning.background import Background

MAX_NAMED = 8
"""The orders that a line of the summary names."""


def in_words(shop: Shop, ticks: int) -> str:
    """Returns a length of time such as `2 d 3 h 15 min`, or a number in a shop without dates."""
    if shop.labels.origin is None:
        tables = Background.of(shop).tables
        return f"{shop.labels.show(ticks):.15g} {tables.unit if tables else ''}".strip()
    hours, minutes = divmod(abs(int(ticks)), 60)
    parts = zip((*divmod(hours, 24), minutes), ("d", "h", "min"), strict=True)
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 min"


def when(shop: Shop, tick: int) -> str:
    """Returns a point in time as messages give it."""
    return str(shop.labels.moment(tick)).replace("T", " ")


def few(items: Any, most: int = 3, describe: Callable[[Any], str] = str) -> str:
    """Returns the first of these in a list, and a count of the rest."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(describe, items[:most])) + more


def delays(shop: Shop, jobs: Any, delay: Any) -> str:
    """Returns a list such as `A by 3 h, B by 1 h` of these jobs, given each job's delay."""
    return few(jobs, MAX_NAMED, lambda j: f"{shop.labels.jobs[j]} by {in_words(shop, delay[j])}")
