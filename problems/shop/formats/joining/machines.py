"""Machines, the work centres that they belong to, and the steps that need neither."""

import re
from collections import defaultdict

import numpy as np

from heurion.io.columns import Column
from heurion.problems.shop.arrays import NONE, Indices, Mask, indices, offsets, runs
from heurion.problems.shop.formats.cells.names import NameIndex, listed
from heurion.problems.shop.formats.joining.steps import Steps
from heurion.problems.shop.validation import oversize


class Machines:
    """The shop's machines, by their own names and by those of their work centres.

    A table of machines with work centres lists them all. Without one, the steps name them.
    """

    def __init__(self, steps: Steps) -> None:
        reading, faults = steps.reading, steps.reading.faults
        self._reading, self._steps = reading, steps
        self._place = steps.table.either("machine", "centre")
        """Where each step is done: a *place* is a machine or a work centre."""
        self._members = self._read_members()
        """By work centre in lower case, the names of its machines."""
        own = [table.filled("machine") for table in reading.of("machines")]
        self.is_outside = self._find_outside_work(own)
        """For each row of the table of steps, whether it is outside work."""
        if self._members:
            self.names = NameIndex.of("machine", own, faults)
        else:
            used = {self._place.texts[at] for at in np.unique(self._place.codes[~self.is_outside])}
            intact = NameIndex.of("machine", [self._place], faults)
            self.names = NameIndex("machine", used.intersection(intact.texts))
            faults.parse(self._place, lambda text: _require_one(text, used))
            reading.note_strays(self.names, *own)
        self.centres = self._first_centres()
        """Each machine's work centre, or an empty text."""
        what = "machine or work centre" if self._members else "machine"
        self.places = NameIndex(what, [*self._members, *self.names.texts, *self.centres])
        """All names that `called` knows."""

    def called(self, text: str, *, centre_first: bool = False) -> list[int]:
        """Returns the machine of this name, or the machines of this work centre, or none."""
        members = self._members.get(text.casefold(), [])
        names = [text] if not members or (text in self.names and not centre_first) else members
        return sorted({self.names.place(name) for name in names if name in self.names})

    def expand(self, column: Column, rows: Indices, empty: int) -> tuple[Indices, Indices]:
        """Returns a pair of a place in `rows` and a machine for each machine that a cell names.

        A cell that names none gives `empty`.
        """
        is_centre = self._reading.schema.role(column.title) == "centre"
        found = [self.called(text, centre_first=is_centre) or [empty] for text in column.texts]
        first, codes = offsets([len(each) for each in found]), indices(column.codes[rows])
        counts = np.diff(first)[codes]
        if cause := oversize(options=int(counts.sum())):
            raise column.table.error(cause)
        machines = indices([machine for each in found for machine in each])
        return indices(np.repeat(np.arange(len(rows)), counts)), machines[runs(first, codes)]

    def options(self) -> tuple[Indices, Indices]:
        """Returns each option's entry in the long table, and its machine or `NONE`."""
        steps, faults = self._steps, self._reading.faults
        entry, machine = self.expand(self._place, indices(steps.row), NONE)
        is_needed = np.zeros(len(steps.table), bool)
        is_needed[steps.row] = ~self.is_outside[steps.row]
        faults.filled(self._place, is_needed)
        if self._members:
            self.places.require(self._place, faults, is_needed)
        order = np.lexsort((machine, steps.operation[entry]))
        return entry[order], indices(np.where(is_needed[steps.row[entry]], machine, NONE)[order])

    def _read_members(self) -> dict[str, list[str]]:
        members = defaultdict(list)
        tables = self._reading.of("machines", having="centre")
        NameIndex.of("work centre", [table["centre"] for table in tables], self._reading.faults)
        for table in tables:
            for machine, text in zip(table["machine"].read(), table["centre"].read(), strict=True):
                for centre in {text, *listed(text)} - {""}:
                    members[centre.casefold()].append(machine)
        return dict(members)

    def _find_outside_work(self, own: list[Column]) -> Mask:
        """Marks the rows with a lead time whose place is no machine.

        Where no table lists the machines, a place counts as one if the row has work for it.
        """
        table = self._steps.table
        known = {text.casefold() for column in own for text in column.texts} | self._members.keys()
        is_machine = self._place.where(lambda text: text and text.casefold() in known)
        if not self._members:
            has_work = (table.numbers("duration") > 0) | (table.numbers("run") > 0)
            is_machine |= has_work & self._place.where()
        return (table.numbers("lead") > 0) & ~is_machine

    def _first_centres(self) -> list[str]:
        centres = [""] * len(self.names)
        for table in self._reading.of("machines", "operations", "routings", having="centre"):
            machines, named = self.names.find(table["machine"]).tolist(), table["centre"].read()
            for machine, centre in dict.fromkeys(zip(machines, named, strict=True)):
                if machine >= 0 and not centres[machine]:
                    centres[machine] = centre
        return centres


def _require_one(text: str, known: set[str]) -> None:
    """`Saw/Lathe` or `M1, M2` must not become one more machine."""
    parts = re.split(r" ?[,;/|+] ?| or ", text)
    [kind, *others] = {re.sub("[0-9]+", "", part) for part in parts}
    if len(parts) > 1 and (known.issuperset(parts) or (kind and not others)):
        raise ValueError("lists several machines; give each a row of its own")
