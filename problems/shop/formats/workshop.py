"""A planner's tables of operations, jobs, machines and setups, put together as one shop."""

from collections.abc import Collection, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.io.tables import Sheet
from heurion.problems.shop.arrays import Times, indices
from heurion.problems.shop.formats import columns
from heurion.problems.shop.formats.names import ABSENT, ANY, Roster, as_name, refuse_lists
from heurion.problems.shop.formats.quantities import BLANK, in_ticks, settle
from heurion.problems.shop.formats.setups import Changeovers, matrices
from heurion.problems.shop.formats.steps import steps
from heurion.problems.shop.formats.tables import Column, Table, ignoring
from heurion.problems.shop.labels import Labels
from heurion.problems.shop.model import Boundary, Shop
from heurion.problems.shop.validation import oversize, validate

Roles = dict[str, Column]
Contents = Sequence[tuple[Sheet, list[Table]]]


def assemble(contents: Contents, ignore: Collection[str] = ()) -> Shop:
    """`ignore` names the columns and sheets to pass over."""
    return _Workshop(contents, ignore).shop()


class _Workshop:
    def __init__(self, contents: Contents, ignore: Collection[str]) -> None:
        self._ignore = {columns.words(name) for names in ignore for name in names.split(",")}
        self._unused: list[str] = []
        self._tables: list[Roles] = []
        self._setups: list[Changeovers] = []
        for sheet, tables in contents:
            if sheet.name and columns.words(sheet.name) in self._ignore:
                self._unused.append(f"sheet {sheet.name!r}")
            elif tables:
                for table in tables:
                    self._admit(table)
            elif next(sheet.rows(), None):
                self._pass_over(sheet)
        self._main = self._operations(contents[0][0])
        self._with_families = [r for r in self._tables if "family" in r and any(r["family"].texts)]
        times = [roles[role] for roles in self._tables for role in columns.TIMES if role in roles]
        times += [column for setups in self._setups for column in setups.times]
        self._ticks, self._decimals = in_ticks(times)

    def _admit(self, table: Table) -> None:
        if table.kind == "plan":
            self._unused.append("a plan")
            return
        waivable = self._ignore.difference(columns.KINDS[table.kind][0])
        waived = [column for column in table.columns if columns.words(column.title) in waivable]
        given = [column for column in table.columns if column not in waived]
        if table.kind == "setups":
            if not len(table):
                self._unused.append("an empty table of setups")
                return
            setups, spare = Changeovers.of(table, given)
            self._setups.append(setups)
        else:
            roles, spare = table.assign(table.kind, given)
            self._tables.append(roles)
        table.require_harmless(spare, self._ignore)
        self._unused += [repr(column.title) for column in waived + spare if column.title]

    def _pass_over(self, sheet: Sheet) -> None:
        if not sheet.name or columns.is_constraint(sheet.name):
            raise sheet.error(
                "found no header. Title the columns (job, operation, machine, duration), (machine,"
                f" from, to, setup), (job, release) or (machine, available){self._way_out(sheet)}"
            )
        self._unused.append(f"sheet {sheet.name!r}")

    def _way_out(self, sheet: Sheet) -> str:
        waiver = ignoring(*self._ignore, sheet.name)
        return f", or pass over this sheet with {waiver}" if sheet.name else ""

    def _operations(self, first: Sheet) -> Roles:
        found = [roles for roles in self._tables if "duration" in roles]
        if not found:
            hint = "; a plan goes with --start" if "a plan" in self._unused else ""
            raise first.error(f"found no header with job, operation, machine and duration{hint}")
        table = found[-1]["job"].table
        if len(found) > 1:
            way_out = self._way_out(table.sheet)
            raise table.error(f"this is a second table of operations; join the two{way_out}")
        if not len(table):
            raise table.error("there are no operations below the header")
        for role in columns.KINDS["operations"][0]:
            found[0][role].filled()
        return found[0]

    def shop(self) -> Shop:
        main, table = self._main, self._main["job"].table
        jobs, machines = Roster("job", [main["job"]]), Roster("machine", [main["machine"]])
        refuse_lists(main["machine"])
        job, machine = jobs.find(main["job"]), machines.find(main["machine"])
        step = steps(main["job"], main["operation"].intact(), main.get("step"))
        rows = np.lexsort((machine, step, job))
        begins = np.append(True, (np.diff(job[rows]) != 0) | (np.diff(step[rows]) != 0))
        operation = np.empty_like(rows)
        operation[rows] = begins.cumsum() - 1
        leaders = rows[begins]

        labels = main["operation"]
        label = _agree(labels, labels.codes, operation, np.full(len(leaders), BLANK), "step")
        if (np.diff(np.sort(job[leaders] * len(labels.texts) + label)) == 0).any():
            raise table.error("within a job, each step needs an operation name of its own")
        names = list(map(as_name, labels.texts))
        shop = Shop(
            first_operation=np.searchsorted(job[leaders], np.arange(len(jobs) + 1)),
            first_option=np.append(np.flatnonzero(begins), len(rows)),
            machine=indices(machine[rows]),
            duration=self._ticks[main["duration"]][rows],
            machines=len(machines),
            opening=Boundary(
                self._gather(jobs, "release").clip(min=0),
                self._gather(machines, "available").clip(min=0),
                np.zeros(len(machines)),
            ),
            labels=Labels(
                jobs=jobs.names,
                operations=[names[code] for code in label.tolist()],
                machines=machines.names,
                decimals=self._decimals,
            ),
        )
        if self._setups:
            shop = self._with_setups(shop, jobs, machines, operation)
        elif self._with_families:
            self._unused.append("families, since no setup times were given")
        if unused := list(dict.fromkeys(self._unused)):
            remarks = (f"not used: {', '.join(unused)}",)
            shop = attrs.evolve(shop, labels=attrs.evolve(shop.labels, remarks=remarks))
        return validate(
            shop, lambda cause, at: table.error(cause, None if at is None else rows[at])
        )

    def _gather(self, roster: Roster, role: str, families: Roster | None = None) -> Times:
        """Each job's or machine's value in this role, from whichever tables give it."""
        values = np.full(len(roster), BLANK)
        for roles in self._tables:
            if role in roles and roster.what in roles and not (families and roles is self._main):
                column, owner = roles[role], roles[roster.what].filled()
                self._note_strays(roster, owner)
                given = families.find(column) if families else self._ticks[column]
                _agree(column, given, roster.find(owner), values, roster.what)
        return values

    def _note_strays(self, roster: Roster, *given: Column, hint: str = "") -> None:
        if strays := roster.strays(*given, hint=hint):
            more = f" and {len(strays) - 3} more" if len(strays) > 3 else ""
            self._unused.append(f"{roster.what} {', '.join(map(repr, strays[:3]))}{more}")

    def _with_setups(
        self, shop: Shop, jobs: Roster, machines: Roster, operation: NDArray[np.intp]
    ) -> Shop:
        named = [roles["family"] for roles in self._with_families]
        if any("job" in roles for roles in self._with_families):
            families, hint = Roster("family", named), ""
            family = self._families(shop, jobs, families, operation)
        else:
            families = Roster("family or job", [self._main["job"], *named])
            hint = ". No column is titled 'family', so each job is its own"
            family = np.empty(shop.operations, np.int64)
            family[operation] = families.find(self._main["job"])
        if cause := oversize(machines=shop.machines, families=len(families)):
            raise self._setups[0].before.table.error(cause)
        self._note_strays(families, *(c for s in self._setups for c in s.families), hint=hint)
        self._note_strays(machines, *(s.machine for s in self._setups if s.machine))
        mounted = self._gather(machines, "family", families)
        shop = attrs.evolve(
            shop,
            family=indices(family + 1),
            setup=matrices(self._setups, machines, families, self._ticks),
            opening=attrs.evolve(shop.opening, machine_family=mounted + 1),
            labels=attrs.evolve(shop.labels, families=["", *families.names]),
        )
        if (option := _lacks_family(shop)) is not None:
            raise self._main["job"].table.error(
                f"{shop.mention(shop.owner[option])} needs a family, since machine"
                f" {shop.labels.machines[shop.machine[option]]!r} has setups",
                int(np.argmax(operation == shop.owner[option])),
            )
        return shop

    def _families(
        self, shop: Shop, jobs: Roster, families: Roster, operation: NDArray[np.intp]
    ) -> Times:
        """Each operation's own family, or else its job's."""
        family = np.full(shop.operations, BLANK)
        if column := self._main.get("family"):
            _agree(column, families.find(column), operation, family, "operation")
        family = np.where(family < 0, self._gather(jobs, "family", families)[shop.job], family)
        # A family that is written only once in a job holds for all of it.
        starts = shop.first_operation[:-1]
        highest = np.maximum.reduceat(family, starts)
        lowest = np.minimum.reduceat(np.where(family < 0, len(families), family), starts)
        return np.where((highest == lowest)[shop.job], highest[shop.job], family)


def _lacks_family(shop: Shop) -> int | None:
    """An option that would slip between two families on a machine, and so save their setup."""
    has_family = shop.family[shop.owner] > 0
    shared = np.isin(shop.machine, shop.machine[has_family])
    has_setups = shop.setup.max(axis=(1, 2))[shop.machine] > 0
    found = np.flatnonzero(~has_family & shared & has_setups)
    return int(found[0]) if len(found) else None


def _agree(column: Column, given: Any, owner: NDArray[np.intp], values: Times, what: str) -> Times:
    """Fills in each owner's value. Its rows may leave that out, but not contradict each other."""
    rows = np.flatnonzero((given >= 0) & (owner != ABSENT) & (owner != ANY))
    if len(clashes := rows[settle(values, owner[rows], given[rows])]):
        text = column.texts[column.codes[clashes[0]]]
        cause = f"{column.title} {text!r} differs from what another row gives for the same {what}"
        raise column.table.error(cause, clashes[0])
    return values
