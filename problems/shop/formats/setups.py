"""Setup times by family and machine, given as a list or as a grid."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Self

import attrs
import numpy as np

from heurion.problems.shop.arrays import Times
from heurion.problems.shop.formats import columns
from heurion.problems.shop.formats.names import ABSENT, ANY, Roster
from heurion.problems.shop.formats.quantities import BLANK, settle
from heurion.problems.shop.formats.tables import Column, Table, tidy

STAR, NAMED = slice(0, 1), slice(1, None)
"""Along each axis of the times as stated: the place of `*`, and those of the names."""


@attrs.frozen
class Changeovers:
    """One table. A list has one pair of `after` and `times`, and a grid has one a column."""

    machine: Column | None
    before: Column
    after: list[Column]
    times: list[Column]

    @classmethod
    def of(cls, table: Table, given: list[Column]) -> tuple[Self, list[Column]]:
        """The table's setups, and its spare columns."""
        by_role = {columns.role(column.title): column for column in given}
        if by_role.keys() & {"to", "setup"} or "from" not in by_role:
            roles, spare = table.assign("setups", given)
            before, after, time = (roles[role].filled() for role in ("from", "to", "setup"))
            return cls(roles.get("machine"), before, [after], [time]), spare
        machine, before = by_role.get("machine"), by_role["from"].filled()
        rest = [c for c in given if c not in (machine, before) and (c.title or any(c.texts))]
        notes = [c for c in rest if _is_words(c) and tidy(c.title) not in before.texts]
        grid = [c for c in rest if c not in notes]
        with_unit = next(filter(columns.unit, (before.title, table.sheet.name)), "setup")
        first = np.zeros(len(table), np.intp)
        return cls(
            machine,
            before,
            [Column(table, "to", [tidy(column.title)], first).filled() for column in grid],
            [
                Column(table, with_unit, ["" if t == "-" else t for t in c.texts], c.codes)
                for c in grid
            ],
        ), notes

    @property
    def families(self) -> list[Column]:
        return [self.before, *self.after]


def _is_words(column: Column) -> bool:
    text = "".join(column.texts)
    return any(map(str.isalpha, text)) and not any(map(str.isdigit, text))


def matrices(
    tables: Sequence[Changeovers], machines: Roster, families: Roster, ticks: Mapping[Column, Times]
) -> Times:
    """`Shop.setup`. A row that names more of the families wins, and then one with a machine."""
    stated = np.full((len(machines) + 1, len(families) + 1, len(families) + 1), BLANK)
    for table in tables:
        before = families.find(table.before)
        machine = machines.find(table.machine) if table.machine else np.full_like(before, ANY)
        for after, column in zip(table.after, table.times, strict=True):
            keys, time = np.array([machine, before, families.find(after)]), ticks[column]
            rows = np.flatnonzero((time != BLANK) & (keys != ABSENT).all(axis=0))
            at = np.ravel_multi_index(tuple((keys[:, rows] + 1).clip(min=0)), stated.shape)
            if len(clashes := rows[settle(stated.reshape(-1), at, time[rows])]):
                raise column.table.error("another row gives this setup another time", clashes[0])

    setup = np.zeros((len(machines), *stated.shape[1:]), np.int64)
    same = np.arange(1, len(families) + 1)
    for pairs in ([(STAR, STAR)], [(STAR, NAMED), (NAMED, STAR)], [(NAMED, NAMED)]):
        setup[:, same, same] = 0  # `*` stands for any other family
        for on, pair in product((STAR, NAMED), pairs):
            times = stated[on, *pair]
            np.copyto(setup[:, NAMED, NAMED], times, where=times != BLANK)
    return setup
