"""Each operation's family, and the setup times between families on each machine."""

from itertools import product

import attrs
import numpy as np

from heurion.problems.shop.arrays import Floats, Indices, Times, indices
from heurion.problems.shop.formats.assembly.machines import Machines
from heurion.problems.shop.formats.assembly.steps import Steps
from heurion.problems.shop.formats.cells.names import ABSENT, ANY, NameIndex
from heurion.problems.shop.formats.tables.clock import whole
from heurion.problems.shop.formats.tables.reading import Reading, settle
from heurion.problems.shop.formats.tables.roles import ShopTable
from heurion.problems.shop.validation import oversize

STAR, NAMED = slice(0, 1), slice(1, None)
"""Along each axis of the times as stated: the place of `*`, and those of the names."""


@attrs.frozen(eq=False)
class Setups:
    """Families count from 1, since 0 stands for none."""

    names: NameIndex
    family: Indices
    """By operation."""
    mounted: Indices
    """By machine, the family that it is set up for at first."""
    matrices: Times

    @classmethod
    def read(cls, reading: Reading, steps: Steps, machines: Machines) -> "Setups":
        """Reads the tables of setups, if there are any. With no families, each job is its own."""
        tables = reading.of("setups")
        with_families = reading.of("operations", "routings", "orders", "machines", having="family")
        if not tables:
            reading.unused += ["families, since no setup times were given"] if with_families else []
            count = len(machines.names)
            none, matrices = (
                np.zeros(len(steps.leaders), np.int32),
                np.zeros((count, 1, 1), np.int64),
            )
            return cls(NameIndex("family", ()), none, np.zeros(count, np.int32), matrices)
        named = [table["family"] for table in with_families]

        def numbers(table: ShopTable) -> Floats:
            found = names.find(table["family"])
            return np.where(found < 0, np.nan, found + 1)

        job = steps.job[steps.leaders]
        if any(table.kind != "machines" for table in with_families):
            names, hint = NameIndex.of("family", named, reading.faults), ""
            family = steps.by_operation(reading, "family", numbers(steps.table))
            of_job = reading.gather(reading.of("orders"), steps.jobs, "family", numbers)
            family = np.where(np.isnan(family), of_job[job], family)
            # A family that is written only once in a job holds for all of it.
            first = np.flatnonzero(np.diff(job, prepend=-1))
            highest, lowest = np.fmax.reduceat(family, first), np.fmin.reduceat(family, first)
            family = np.where((highest == lowest)[job], highest[job], family)
        else:
            names = NameIndex(
                "family or job", [*(t for c in named for t in c.texts), *steps.jobs.texts]
            )
            hint = ". No column is titled 'family', so each job is its own"
            family = np.array([names.place(text) + 1.0 for text in steps.jobs.texts])[job]
        if cause := oversize(machines=len(machines.names), families=len(names)):
            raise tables[0].table.error(cause)
        pairs = (reading.faults.filled(table[role]) for table in tables for role in ("from", "to"))
        reading.note_strays(names, *pairs, hint=hint)
        mounted = reading.gather(reading.of("machines"), machines.names, "family", numbers)
        family, mounted = np.nan_to_num(family), np.nan_to_num(mounted)
        return cls(names, indices(family), indices(mounted), _matrices(reading, machines, names))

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
        reading.faults.filled(table["setup"])
        keys = np.array([machine, *(families.find(table[role])[row] for role in ("from", "to"))])
        at = np.ravel_multi_index(tuple((keys + 1).clip(min=0)), stated.shape)
        at = np.where((keys != ABSENT).all(axis=0), at, -1)
        differs = row[settle(stated.reshape(-1), at, table.values["setup"][row])]
        reading.faults.in_cells(
            table["setup"], differs, "differs from another row's for this setup"
        )

    setup = np.zeros((len(machines.names), *stated.shape[1:]))
    same = np.arange(1, len(families) + 1)
    for pairs in ([(STAR, STAR)], [(STAR, NAMED), (NAMED, STAR)], [(NAMED, NAMED)]):
        setup[:, same, same] = 0  # `*` stands for any other family
        for on, pair in product((STAR, NAMED), pairs):
            given = stated[on, *pair]
            np.copyto(setup[:, NAMED, NAMED], given, where=~np.isnan(given))
    return whole(setup)
