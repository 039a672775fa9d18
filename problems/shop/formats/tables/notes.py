"""What reading a shop's tables has to tell their user."""

from collections.abc import Sequence

import attrs

from heurion.problems.shop.formats.cells.faults import Faults
from heurion.problems.shop.formats.tables.roles import Ignored
from heurion.problems.shop.formats.tables.schema import Schema

MAX_NAMED = 3
"""The lines or names that a remark lists before it only counts."""


@attrs.define
class Notes:
    """What the user has said about the tables, and what has been found in them so far."""

    schema: Schema
    ignored: Ignored
    faults: Faults = attrs.field(factory=Faults)
    remarks: list[str] = attrs.field(factory=list)
    """For the summary: how something was understood."""
    unused: list[str] = attrs.field(factory=list)
    """For the summary: the sheets, columns, lines and names that were passed over."""


def few(items: Sequence[object]) -> str:
    """Returns the first of these in a list, and a count of the rest."""
    more = f" and {len(items) - MAX_NAMED:,} more" if len(items) > MAX_NAMED else ""
    return ", ".join(map(str, items[:MAX_NAMED])) + more
