"""Gives each column of a table its role."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches

import attrs
import numpy as np

from heurion.io.columns import Column, Table
from heurion.io.headers import key, split_unit, words
from heurion.problems.shop.arrays import Floats
from heurion.problems.shop.formats.cells.faults import Faults
from heurion.problems.shop.formats.tables.schema import KINDS, Schema


@attrs.define(eq=False)
class ShopTable:
    """A table whose kind is known, with its columns by role."""

    kind: str
    table: Table
    columns: dict[str, Column]
    spare: list[Column]
    """The other columns that hold anything."""
    values: dict[str, Floats] = attrs.field(factory=dict)
    """By role, each row's number, or its time in ticks. An empty cell has NaN."""

    def __len__(self) -> int:
        return len(self.table)

    def __contains__(self, role: str) -> bool:
        return role in self.columns

    def __getitem__(self, role: str) -> Column:
        """Returns a role's column, which is one of empty cells if the table lacks it."""
        return self.columns.get(role) or Column(
            self.table, role, [""], np.zeros(len(self), np.intp)
        )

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


class Ignored:
    """The columns and sheets that the user wants passed over."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = [name for several in names for name in several.split(",") if name]
        self._keys = set(map(key, self._names))

    def __contains__(self, title: str) -> bool:
        return key(title) in self._keys or key(split_unit(title)[0]) in self._keys

    def option(self, *titles: str) -> str:
        """Returns the option that passes over these as well."""
        names = {"_".join(words(name)) for name in (*self._names, *titles)}
        return f"--set problem.ignore={','.join(sorted(names))}"


def mapping(role: str, title: str) -> str:
    """Returns the option that gives the column with this title a role, and perhaps a unit."""
    return f"--set {shlex.quote(f'problem.columns.{role}={title}')}"


def assign(
    kind: str, table: Table, schema: Schema, ignored: Ignored, faults: Faults
) -> ShopTable | None:
    """Returns the table with its columns by role, or None if it lacks one that it needs."""
    about = KINDS[kind]
    claims: dict[str | None, list[Column]] = defaultdict(list)
    for column in table.columns:
        claims[schema.role(column.title)].append(column)
    for role, stand_in in about.stand_ins.items():
        claims[role] = claims[role] or claims.pop(stand_in, [])
    needed = {group[0] for group in about.required if len(group) == 1} | {"job", "machine"}
    found = {}
    for role in about.roles:
        rivals = [column for column in claims[role] if column.title not in ignored]
        rivals = _best(rivals or (claims[role] if role in needed else []), role, schema)
        if len(rivals) > 1:
            one, other = (column.title for column in rivals[:2])
            cause = f"{one!r} and {other!r} both give the {role}; keep one, or pass over the other"
            faults.add(table.error(f"{cause}: {ignored.option(other)}"))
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
            cause += f"; or pass over this sheet: {ignored.option(table.sheet.name)}"
        faults.add(table.error(cause))
    return None if missing else ShopTable(kind, table, found, spare)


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
