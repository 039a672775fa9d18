"""Machines, the work centres that they belong to, and the operators who can run them."""

import re
from collections import defaultdict

import numpy as np

from heurion.io.columns import Column
from heurion.problems.shop.arrays import NONE, Indices, Mask, indices, offsets, runs
from heurion.problems.shop.formats.names import ANY, NameIndex, listed
from heurion.problems.shop.formats.reading import Reading
from heurion.problems.shop.formats.statuses import ATTENDANCE, Attendance, one_of
from heurion.problems.shop.formats.steps import Steps
from heurion.problems.shop.validation import MAX_MACHINES, oversize


class Machines:
    """The shop's machines, by their own names and by those of their work centres."""

    def __init__(self, reading: Reading, steps: Steps) -> None:
        self._reading, self._steps = reading, steps
        faults, table = reading.faults, steps.table
        self._place = table.either("machine", "centre")
        self._is_listed = bool(reading.of("machines", having="centre"))
        tables = reading.of("machines")
        own = [faults.filled(each["machine"]) for each in tables]
        known = {text.casefold() for column in own for text in column.texts}
        self._members: dict[str, list[str]] = defaultdict(list)
        for each in tables:
            for machine, centres in zip(each["machine"].read(), each["centre"].read(), strict=True):
                for centre in {centres, *listed(centres)} - {""}:
                    self._members[centre.casefold()].append(machine)

        # Without a table of machines, a step that has only a lead time needs none.
        is_idle = ~(table.numbers("duration") > 0) & ~(table.numbers("run") > 0)
        is_known = self._place.where(
            lambda text: text.casefold() in known or text.casefold() in self._members
        )
        is_unnamed = ~self._place.where()
        self.is_outside: Mask = (
            (table.numbers("lead") > 0) & ~is_known & (is_idle | is_unnamed | self._is_listed)
        )
        """For each row of the table, whether it is outside work."""
        faults.at(
            table.table,
            is_unnamed & ~self.is_outside,
            lambda _: f"the cell under {self._place.title!r} is empty",
        )
        if self._is_listed:
            self.names = NameIndex.of("machine", own, faults)
        else:
            inside = {
                self._place.texts[code] for code in np.unique(self._place.codes[~self.is_outside])
            }
            named = NameIndex.of("machine", [self._place], faults).texts
            self.names = NameIndex("machine", inside.intersection(named))
            faults.parse(self._place, lambda text: _require_one(text, inside))
            reading.note_strays(self.names, *own)
        self.centres = [""] * len(self.names)
        """Each machine's first work centre, for the load."""
        for each in reversed([*tables, table]):
            if "machine" in each and "centre" in each:
                for machine, centres in zip(
                    self.names.find(each["machine"])[::-1], each["centre"].read()[::-1], strict=True
                ):
                    if machine >= 0 and centres:
                        self.centres[machine] = centres

    def called(self, text: str, *, centre_first: bool = False) -> list[int]:
        """Returns the machine of this name, or the machines of this work centre, or none."""
        members = self._members.get(text.casefold(), [])
        names = [text] if not members or (text in self.names and not centre_first) else members
        return sorted({self.names.place(name) for name in names if name in self.names})

    def unknown(self, text: str) -> str:
        """Returns the message for a name that is neither a machine's nor a work centre's."""
        what = "machine or work centre" if self._is_listed else "machine"
        return NameIndex(what, [*self.names.texts, *self.centres]).unknown(text)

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
        steps, place = self._steps, self._place
        entry, machine = self.expand(place, indices(steps.row), NONE)
        is_outside = self.is_outside[steps.row[entry]]
        lacks_machine = steps.row[entry[(machine == NONE) & ~is_outside]]
        if self._is_listed:
            named = lacks_machine[place.where()[lacks_machine]]
            self._reading.faults.at(place.table, named, lambda row: self.unknown(place[row]))
        order = np.lexsort((machine, steps.operation[entry]))
        return entry[order], indices(np.where(is_outside, NONE, machine)[order])


class Operators:
    """The shop's workers. A row with a size stands for so many, numbered behind its name."""

    def __init__(self, reading: Reading, steps: Steps, machines: Machines) -> None:
        self._reading, self._steps, self._machines = reading, steps, machines
        faults, tables = reading.faults, reading.of("operators")
        columns = [faults.filled(table["operator"]) for table in tables] or [
            steps.table["operator"]
        ]
        self.rows = NameIndex.of("operator", columns, faults)
        """The operators and crews, as the tables name them."""
        size = np.nan_to_num(reading.gather(tables, self.rows, "size"), nan=1)
        for table in tables:
            is_odd = (table.numbers("size") % 1 > 0) | (size.sum() > MAX_MACHINES) & (
                table.numbers("size") > 1
            )
            faults.in_cells(table["size"], is_odd, "is not a usual number of people")
        size = size.astype(int) if size.sum() <= MAX_MACHINES else np.ones(len(size), int)
        self._first = offsets(size).tolist()
        self.names = [
            name if count == 1 else f"{name} {number}"
            for name, count in zip(self.rows.texts, size.tolist(), strict=True)
            for number in range(1, count + 1)
        ]
        self._qualified: list[set[int]] = [set() for _ in machines.names.texts]
        for table in tables:
            skills = faults.parse(table["centre"], self._read_skills)
            for name, can_run in zip(
                table["operator"].read(), table["centre"].cells(skills), strict=True
            ):
                for machine in (can_run or []) if "centre" in table else range(len(machines.names)):
                    self._qualified[machine].update(self.called(name))

    def called(self, text: str) -> list[int]:
        """Returns the worker of this name, or the members of this crew, or nobody."""
        row = self.rows.place(text)
        return list(range(self._first[row], self._first[row + 1])) if row >= 0 else []

    def crews(self, row: Indices, machine: Indices) -> tuple[list[tuple[int, ...]], Indices, Mask]:
        """Returns the crews, each option's crew, and whether that is needed only for the setup.

        `row` and `machine` are by option. An operator who is named on the row does the work.
        """
        reading, named = self._reading, self._steps.table["operator"]
        tables = reading.of("machines", having="attendance")
        parse = one_of(ATTENDANCE, "all, setup or none")
        stated = reading.gather(
            tables,
            self._machines.names,
            "attendance",
            lambda table: reading.choices(table["attendance"], parse),
        )
        if not reading.of("operators"):
            if (stated > Attendance.NONE).any() and not self.names:
                reading.unused.append("the need for operators, since none are listed")
        else:
            is_used = np.isin(np.arange(len(stated)), machine)
            is_stuck = (stated > Attendance.NONE) & is_used & [not each for each in self._qualified]
            for table in tables:
                rows = np.append(is_stuck, [False, False])[
                    self._machines.names.find(table["machine"])
                ]
                reading.faults.in_cells(
                    table["machine"], rows, "needs an operator, but none can run it"
                )
        numbers: dict[tuple[int, ...], int] = {(): 0}
        usual = [
            () if need == Attendance.NONE else tuple(sorted(crew))
            for need, crew in zip(stated, self._qualified, strict=True)
        ]
        self.rows.require(named, reading.faults)
        crews = [*usual, (), *(tuple(self.called(text)) for text in named.texts)]
        number = indices([numbers.setdefault(crew, len(numbers)) for crew in crews])
        of_row = number[len(usual) + 1 :][named.codes[row]]
        crew = np.where(of_row > 0, of_row, number[: len(usual) + 1][machine])
        return list(numbers), indices(crew), np.append(stated == Attendance.SETUP, False)[machine]

    def _read_skills(self, text: str) -> list[int]:
        machines = self._machines
        if machines.names.place(text) == ANY or text.lower() in ("all", "any"):
            return list(range(len(machines.names)))
        names = [text] if machines.called(text) else listed(text)
        names = [
            part
            for name in names
            for part in ([name] if machines.called(name) else re.split(r" ?[/+&] ?| and ", name))
        ]
        if stray := next((name for name in names if not machines.called(name)), None):
            raise ValueError(f"has an {machines.unknown(stray)}")
        return [machine for name in names for machine in machines.called(name, centre_first=True)]


def _require_one(text: str, known: set[str]) -> None:
    """`Saw/Lathe` or `M1, M2` must not become one more machine."""
    parts = re.split(r" ?[,;/|+] ?| or ", text)
    [kind, *others] = {re.sub("[0-9]+", "", part) for part in parts}
    if len(parts) > 1 and (known.issuperset(parts) or (kind and not others)):
        raise ValueError("lists several machines; give each a row of its own")
