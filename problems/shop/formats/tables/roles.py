"""Gives each column of a table its role."""

from collections import defaultdict
from difflib import get_close_matches
from typing import Any

import attrs
import numpy as np

from heurion.io.cells import MISSING
from heurion.io.columns import Column, Table
from heurion.io.headers import key, split_unit
from heurion.problems.shop.arrays import Floats, Mask
from heurion.problems.shop.formats.cells.faults import Faults
from heurion.problems.shop.formats.cells.words import STATUSES, YES_OR_NO, one_of
from heurion.problems.shop.formats.tables.notes import Notes, mapping
from heurion.problems.shop.formats.tables.schema import KINDS, Schema
from heurion.problems.shop.replanning.facts import Status


@attrs.define(eq=False)
class ShopTable:
    """A table whose kind is known, with its columns by role."""

    kind: str
    table: Table
    columns: dict[str, Column]
    spare: list[Column]
    """The other columns that hold anything."""
    faults: Faults
    """Where the `reject` methods note what is wrong. Reading goes on after them."""
    values: dict[str, Floats] = attrs.field(factory=dict)
    """By role, each row's number, or its time in ticks. An empty cell has NaN."""

    def __len__(self) -> int:
        return len(self.table)

    def __contains__(self, role: str) -> bool:
        return role in self.columns

    def __getitem__(self, role: str) -> Column:
        """Returns a role's column, which is one of empty cells if the table lacks it."""
        if role in self.columns:
            return self.columns[role]
        return Column(self.table, role, [""], np.zeros(len(self), np.intp))

    def filled(self, role: str) -> Column:
        """Returns a role's column, having noted its empty cells as faults."""
        return self.faults.filled(self[role])

    def is_blank(self, role: str) -> Mask:
        """Marks the rows whose cell is empty, or says so with `n/a` or the like."""
        return self[role].where(lambda text: text.lower() in MISSING)

    def reject(self, cause: str) -> None:
        """Notes a fault of the whole table."""
        self.faults.add(self.table.error(cause))

    def reject_rows(self, rows: Any, cause: str) -> None:
        """Notes a fault of these rows, which may be given as a mask."""
        self.faults.at(self.table, rows, cause)

    def reject_cells(self, role: str, rows: Any, cause: str) -> None:
        """Does the same with a cause that follows the role's title and cell in the message."""
        self.faults.in_cells(self[role], rows, cause)

    def statuses(self) -> Floats:
        """Returns each row's `Status` or NaN, from a column of statuses and one of yes or no."""
        words = one_of(STATUSES, "open, running, done, pinned or cancelled")
        stated = self.faults.numbers(self["status"], words)
        is_pinned = self.faults.numbers(self["pinned"], one_of(YES_OR_NO, "yes or no")) == 1
        return np.fmax(stated, np.where(is_pinned, Status.PINNED, np.nan))

    def numbers(self, role: str) -> Floats:
        """Returns a role's values, which are all NaN if the table lacks it."""
        return self.values.get(role, np.full(len(self), np.nan))

    def either(self, *roles: str) -> Column:
        """Returns each row's first cell that is not empty, among these roles."""
        first, *others = [self[role] for role in roles if role in self] or [self[roles[0]]]
        if not others or "" not in first.texts:
            return first
        cells = zip(first.read(), *(other.read() for other in others), strict=True)
        return Column.of(self.table, first.title, [next(filter(None, row), "") for row in cells])


def assign(kind: str, table: Table, notes: Notes) -> ShopTable | None:
    """Returns the table with its columns by role, or None if it lacks one that it needs."""
    about, schema, faults = KINDS[kind], notes.schema, notes.faults
    claims: dict[str | None, list[Column]] = defaultdict(list)
    for column in table.columns:
        claims[schema.role(column.title)].append(column)
    for role, stand_in in about.stand_ins.items():
        claims[role] = claims[role] or claims.pop(stand_in, [])
    needed = {group[0] for group in about.required if len(group) == 1} | {"job", "machine"}
    found = {}
    for role in about.roles:
        rivals = [column for column in claims[role] if not notes.ignores(column.title)]
        rivals = _best(rivals or (claims[role] if role in needed else []), role, schema)
        if len(rivals) > 1:
            one, other = (column.title for column in rivals[:2])
            cause = f"{one!r} and {other!r} both give the {role}; keep one, or pass over the other"
            faults.add(table.error(f"{cause}: {notes.waiver(other)}"))
        # An empty column is as good as none, unless lacking it would stand for all machines.
        is_scope = kind in ("exceptions", "operators") and role in ("machine", "centre")
        is_required = any(role in group for group in about.required)
        if rivals and (any(rivals[0].texts) or is_required or is_scope):
            found[role] = rivals[0]
    spare = [c for c in table.columns if c not in found.values() and any(c.texts)]
    missing = [group[0] for group in about.required if found.keys().isdisjoint(group)]
    for role in missing:
        cause = missing_column(role, [column.title for column in claims[None] if column.title])
        if table.sheet.name and kind not in ("operations", "routings", "orders", "plan"):
            cause += f"; or pass over this sheet: {notes.waiver(table.sheet.name)}"
        faults.add(table.error(cause))
    return None if missing else ShopTable(kind, table, found, spare, faults)


def _best(rivals: list[Column], role: str, schema: Schema) -> list[Column]:
    """Prefers the user's own title, then the role's, and `Item Code` to `Item Name`."""

    def rank(column: Column) -> tuple[bool, ...]:
        bare = key(split_unit(column.title)[0])
        return not schema.own(column.title), bare != role, bare.endswith("name")

    return [column for column in rivals if rank(column) == min(map(rank, rivals))]


def missing_column(role: str, titles: list[str]) -> str:
    """Returns the message for a role that no column has, given the titles that have no role."""
    if not titles:
        return f"the column {role!r} is missing"
    [guess] = get_close_matches(role, titles, n=1) or (titles if len(titles) == 1 else ["TITLE"])
    # Mapped as a duration, a time per piece would be taken for that of the whole order.
    per_piece = f", or for a time per piece {mapping('run', guess)}" if role == "duration" else ""
    return (
        f"the column {role!r} is missing. If it is among {', '.join(map(repr, titles[:12]))},"
        f" say which: {mapping(role, guess)}{per_piece}"
    )
