"""The operators, and who of them can run which machine."""

from functools import partial

import numpy as np

from heurion.problems.shop.arrays import Floats, Indices, Mask, indices, offsets
from heurion.problems.shop.formats.cells.names import NameIndex
from heurion.problems.shop.formats.cells.words import ATTENDANCE, Attendance, one_of
from heurion.problems.shop.formats.joining.machines import Machines
from heurion.problems.shop.formats.joining.steps import Steps
from heurion.problems.shop.formats.tables.roles import ShopTable
from heurion.problems.shop.validation import MAX_MACHINES

Crew = tuple[int, ...]


class Operators:
    """The shop's workers. A row with a size stands for so many, numbered behind its name."""

    def __init__(self, steps: Steps, machines: Machines) -> None:
        reading = steps.reading
        self._reading, self._steps, self._machines = reading, steps, machines
        self._tables = reading.of("operators")
        columns = [table.filled("operator") for table in self._tables]
        self._rows = NameIndex.of("operator", columns or [steps.table["operator"]], reading.faults)
        sizes = self._read_sizes()
        self._first = offsets(sizes).tolist()
        self.names = [
            name if size == 1 else f"{name} {number}"
            for name, size in zip(self._rows.texts, sizes, strict=True)
            for number in range(1, size + 1)
        ]
        self._numbers = {name.casefold(): number for number, name in enumerate(self.names)}

    def called(self, text: str) -> list[int]:
        """Returns the worker of this name, or the members of this crew, or nobody."""
        if (row := self._rows.place(text)) >= 0:
            return list(range(self._first[row], self._first[row + 1]))
        return [self._numbers[text.casefold()]] if text.casefold() in self._numbers else []

    def crews(self, row: Indices, machine: Indices) -> tuple[list[Crew], Indices, Mask]:
        """Returns the crews, each option's crew, and whether that is needed only for the setup.

        `row` and `machine` are by option. An operator who is named on the row does the work.
        """
        need, usual = self._read_needs(), self._qualified()
        for unattended in np.flatnonzero(need == Attendance.NONE):
            usual[unattended] = ()
        used = np.unique(machine[machine >= 0])
        self._require_staff([at for at in used if need[at] > Attendance.NONE and not usual[at]])
        named = self._steps.table["operator"]
        chosen = self._reading.faults.parse(named, partial(self._rows.resolve, called=self.called))
        numbers: dict[Crew, int] = {(): 0}
        of_machine, of_text = (
            indices([numbers.setdefault(tuple(crew or ()), len(numbers)) for crew in crews])
            for crews in ([*usual, ()], chosen)  # the last machine is NONE
        )
        of_row = of_text[named.codes[row]]
        crew = indices(np.where(of_row > 0, of_row, of_machine[machine]))
        return list(numbers), crew, np.append(need == Attendance.SETUP, False)[machine]

    def _read_sizes(self) -> list[int]:
        size = np.nan_to_num(self._reading.gather(self._rows, "size", "operators"), nan=1)
        is_too_many = size.sum() > MAX_MACHINES
        for table in self._tables:
            given = table.numbers("size")
            is_odd = (given % 1 > 0) | ((given > 1) & is_too_many)
            table.reject_cells("size", is_odd, "is not a usual number of people")
        return [1 if is_too_many else int(each) for each in size]

    def _read_needs(self) -> Floats:
        """Returns each machine's `Attendance`, or NaN if it needs whoever can run it."""
        parse = one_of(ATTENDANCE, "all, setup or none")

        def needs(table: ShopTable) -> Floats:
            return table.faults.numbers(table["attendance"], parse)

        return self._reading.gather(self._machines.names, "attendance", "machines", read=needs)

    def _qualified(self) -> list[Crew]:
        """Returns who can run each machine. With no column for that, everyone can run all."""
        machines, everything = self._machines, range(len(self._machines.names))
        called = partial(machines.called, centre_first=True)
        resolve = partial(machines.places.resolve, called=called, everything=everything)
        qualified: list[set[int]] = [set() for _ in everything]
        for table in self._tables:
            skills = table.faults.read(table["centre"], resolve)
            for name, can_run in zip(table["operator"].read(), skills, strict=True):
                for machine in (can_run or ()) if "centre" in table else everything:
                    qualified[machine].update(self.called(name))
        return [tuple(sorted(crew)) for crew in qualified]

    def _require_staff(self, unstaffed: list[int]) -> None:
        if unstaffed and not self.names:
            self._reading.unused.append("the need for operators, since none are listed")
        for table in self._reading.of("machines") if self._tables else ():
            rows = np.isin(self._machines.names.find(table["machine"]), unstaffed)
            table.reject_cells("machine", rows, "needs an operator, but none can run it")
