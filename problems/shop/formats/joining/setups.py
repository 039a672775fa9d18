"""Each operation's family, and the setup times between families on each machine."""

from itertools import product

import numpy as np

from heurion.problems.shop.arrays import Floats, Indices, Times, indices
from heurion.problems.shop.formats.cells.names import ABSENT, ANY, NameIndex
from heurion.problems.shop.formats.joining.machines import Machines
from heurion.problems.shop.formats.joining.steps import Steps
from heurion.problems.shop.formats.tables.reading import Reading, settle
from heurion.problems.shop.formats.tables.roles import ShopTable
from heurion.problems.shop.formats.tables.timescale import round_up
from heurion.problems.shop.validation import oversize

STAR, NAMED = slice(0, 1), slice(1, None)
"""Along each axis of the times as stated: the place of `*`, and those of the names."""


class Setups:
    """Families count from 1, since 0 stands for none. With no families, each job is its own."""

    def __init__(self, steps: Steps, machines: Machines) -> None:
        reading, count = steps.reading, len(machines.names)
        self.names = NameIndex("family", ())
        self.family, self.mounted = np.zeros(len(steps.job), np.int32), np.zeros(count, np.int32)
        """Each operation's family, and the one that each machine is set up for at first."""
        self.matrices = np.zeros((count, 1, 1), np.int64)
        with_families = reading.of("operations", "routings", "orders", "machines", having="family")
        if not (tables := reading.of("setups")):
            reading.unused += ["families, since no setup times were given"] if with_families else []
            return
        named = [table["family"] for table in with_families]
        if any(table.kind != "machines" for table in with_families):
            self.names, hint = NameIndex.of("family", named, reading.faults), ""
            family = self._read_families(steps)
        else:
            texts = [text for column in named for text in column.texts] + steps.jobs.texts
            self.names = NameIndex("family or job", texts)
            hint = ". No column is titled 'family', so each job is its own"
            family = np.array([self.names.place(job) + 1.0 for job in steps.jobs.texts])[steps.job]
        if cause := oversize(machines=count, families=len(self.names)):
            raise tables[0].table.error(cause)
        pairs = (table.filled(role) for table in tables for role in ("from", "to"))
        reading.note_strays(self.names, *pairs, hint=hint)
        mounted = reading.gather(machines.names, "family", "machines", read=self._numbers)
        self.family[:], self.mounted[:] = np.nan_to_num(family), np.nan_to_num(mounted)
        self.matrices = _matrices(reading, machines, self.names)

    def _numbers(self, table: ShopTable) -> Floats:
        found = self.names.find(table["family"])
        return np.where(found < 0, np.nan, found + 1)

    def _read_families(self, steps: Steps) -> Floats:
        """A family that is written only once in a job, or on its order, holds for all of it."""
        own, job = steps.by_operation("family", self._numbers(steps.table)), steps.job
        family = np.where(np.isnan(own), steps.by_order("family", self._numbers)[job], own)
        first = np.flatnonzero(np.diff(job, prepend=-1))
        highest, lowest = np.fmax.reduceat(family, first), np.fmin.reduceat(family, first)
        return np.where((highest == lowest)[job], highest[job], family)

    def lacks_family(self, operation: Indices, machine: Indices) -> Indices:
        """Returns the options that would slip between two families, and so save their setup."""
        has_family = self.family[operation] > 0
        has_setups = np.append(self.matrices.max(axis=(1, 2), initial=0) > 0, False)[machine]
        is_shared = np.isin(machine, machine[has_family])
        return indices(np.flatnonzero(~has_family & is_shared & has_setups))


def _matrices(reading: Reading, machines: Machines, families: NameIndex) -> Times:
    """A row that names more of the families wins, and then one with a machine."""
    stated = np.full((len(machines.names) + 1, len(families) + 1, len(families) + 1), np.nan)
    for table in reading.of("setups"):
        place = table.either("machine", "centre")
        row, machine = machines.expand(place, indices(np.arange(len(table))), ABSENT)
        machine[machines.names.find(place)[row] == ANY] = ANY
        if not any(machines.centres):
            reading.note_strays(machines.names, place)
        else:
            machines.places.require(place, reading.faults)
        table.filled("setup")
        keys = np.array([machine, *(families.find(table[role])[row] for role in ("from", "to"))])
        at = np.ravel_multi_index(tuple((keys + 1).clip(min=0)), stated.shape)
        at = np.where((keys != ABSENT).all(axis=0), at, -1)
        differs = row[settle(stated.reshape(-1), at, table.values["setup"][row])]
        table.reject_cells("setup", differs, "differs from another row's for this setup")

    setup = np.zeros((len(machines.names), *stated.shape[1:]))
    same = np.arange(1, len(families) + 1)
    for pairs in ([(STAR, STAR)], [(STAR, NAMED), (NAMED, STAR)], [(NAMED, NAMED)]):
        setup[:, same, same] = 0  # `*` stands for any other family
        for on, pair in product((STAR, NAMED), pairs):
            given = stated[on, *pair]
            np.copyto(setup[:, NAMED, NAMED], given, where=~np.isnan(given))
    return round_up(setup)
