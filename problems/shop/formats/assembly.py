"""Puts a planner's tables together as one shop."""

from typing import Any

import attrs
import numpy as np

from heurion.io.cells import MISSING
from heurion.problems.shop.arrays import NEVER, NONE, Floats, Indices, indices, offsets
from heurion.problems.shop.background import Background, Tables
from heurion.problems.shop.calendars import ALWAYS, Calendar
from heurion.problems.shop.facts import Status
from heurion.problems.shop.formats.clock import UNITS, WORKING_DAYS, whole
from heurion.problems.shop.formats.names import ABSENT, as_name
from heurion.problems.shop.formats.progress import Progress
from heurion.problems.shop.formats.reading import Reading
from heurion.problems.shop.formats.resources import Machines, Operators
from heurion.problems.shop.formats.roles import ShopTable, mapping
from heurion.problems.shop.formats.schema import PER_PIECE
from heurion.problems.shop.formats.setups import Setups
from heurion.problems.shop.formats.shifts import Calendars
from heurion.problems.shop.formats.steps import Steps
from heurion.problems.shop.labels import Labels
from heurion.problems.shop.model import Boundary, Shop
from heurion.problems.shop.precedence import Precedence
from heurion.problems.shop.validation import validate

CARRIED = ("part", "quantity", "priority", "parent", "centre", "family")
"""The roles whose columns the plan repeats, beside those that have none."""


def assemble(reading: Reading) -> Shop:
    """Returns what is left to plan of the shop, or raises an error with all that is wrong."""
    return _Assembly(reading).shop()


class _Assembly:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._faults = reading, reading.faults
        self._steps = steps = Steps.read(reading)
        self._table = steps.table
        self._machines = Machines(reading, steps)
        self._operators = Operators(reading, steps, self._machines)
        self._progress = Progress.read(reading, steps, self._machines, self._operators)
        self._job = steps.job[steps.leaders]
        """Each operation's job."""
        self._first = np.searchsorted(self._job, np.arange(len(steps.jobs) + 1))
        self._about_jobs = reading.of("operations", "orders")

    def shop(self) -> Shop:
        reading, steps, machines = self._reading, self._steps, self._machines
        entry, machine = machines.options()
        row, operation = indices(steps.row[entry]), indices(steps.operation[entry])
        setup, work = (part[entry] for part in self._durations())
        duration = whole(setup + work)
        crews, crew, is_setup_only = self._operators.crews(row, machine)
        attended = np.where(is_setup_only, whole(setup), duration)
        crew[(attended == 0) & (duration > 0)] = 0

        numbers: dict[Calendar, int] = {ALWAYS: 0}
        calendars = Calendars(reading, machines, self._operators)
        calendar = [numbers.setdefault(each, len(numbers)) for each in calendars.by_resource()]
        own_calendar = np.zeros(len(row), np.int32)
        if WORKING_DAYS.search(self._table["lead"].title.lower()) and reading.clock.origin:
            own_calendar[machine == NONE] = numbers.setdefault(calendars.weekdays(), len(numbers))

        setups = Setups.read(reading, steps, machines)
        if setups:
            lacking = row[setups.lacks_family(operation, machine)]
            self._faults.at(
                self._table.table,
                lacking,
                lambda _: "this operation needs a family, since its machine has setups",
            )
        job_release, release = self._releases()
        available = reading.gather(
            reading.of("operations", "machines"), machines.names, "available"
        )
        due, weight, arcs = self._of_jobs("due"), self._weights(), self._arcs()
        self._faults.stop_if_any()

        names = np.array(list(map(as_name, steps.names.texts)), object)
        count = len(machines.names)
        shop = Shop(
            first_operation=self._first,
            first_option=offsets(np.bincount(operation)),
            machines=count,
            workers=len(self._operators.names),
            machine=machine,
            duration=duration,
            crew=crew,
            unattended=np.where(crew > 0, duration - attended, 0),
            option_calendar=own_calendar,
            family=setups.family if setups else np.zeros(len(self._job)),
            release=release,
            due=np.nan_to_num(due, nan=NEVER),
            weight=weight,
            machine_calendar=calendar[:count],
            worker_calendar=calendar[count:],
            calendars=tuple(numbers),
            crews=tuple(crews),
            setup=setups.matrices if setups else np.zeros((count, 1, 1)),
            arcs=arcs,
            opening=Boundary(
                job_release,
                np.fmax(available, 0),
                setups.mounted if setups else np.zeros(count),
                np.zeros(len(self._operators.names)),
            ),
            labels=Labels(
                jobs=steps.jobs.names,
                operations=names[steps.names.codes[steps.row[steps.leaders]]].tolist(),
                machines=machines.names.names,
                workers=self._operators.names,
                families=["", *(setups.names.names if setups else ())],
                decimals=reading.clock.decimals,
                origin=reading.clock.origin,
                remarks=self._remarks(),
            ),
        )
        table = self._table.table
        shop = validate(shop, lambda cause, at: table.error(cause, None if at is None else row[at]))
        facts = self._progress.facts if self._progress else None
        now = reading.clock.now
        if facts and now is None:  # then it is as late as the latest thing reported
            now = float(
                np.nanmax(
                    [
                        0,
                        *np.fmax(facts.start, np.where(facts.status >= Status.DONE, facts.end, 0))[
                            facts.status >= Status.RUNNING
                        ],
                    ]
                )
            )
        return Background(shop, self._tables(shop), facts, now).remainder(facts, now or 0)

    def _of_jobs(self, role: str) -> Floats:
        return self._reading.gather(self._about_jobs, self._steps.jobs, role)

    def _durations(self) -> tuple[Floats, Floats]:
        """Returns the setup and the other work of each entry of the long table, in ticks."""
        steps, table, faults = self._steps, self._table, self._faults
        given = {role: table.numbers(role) for role in ("duration", "run", "lead", "setup")}
        first = next(table[role] for role in given if role in table)
        is_blank = np.all([np.isnan(values) for values in given.values()], axis=0)
        is_blank &= np.all(
            [table[role].where(lambda text: text.lower() in MISSING) for role in given], axis=0
        )
        faults.at(table.table, is_blank, lambda _: f"the cell under {first.title!r} is empty")
        waiver = self._reading.ignored.option
        faults.in_cells(
            table["lead"],
            (given["lead"] > 0) & ~self._machines.is_outside,
            "is on a step that has a machine. Give outside work a row with no machine, title a"
            f" pause after the step 'wait', or plan without: {waiver(table['lead'].title)}",
        )
        faults.in_cells(
            table["duration"],
            (given["duration"] > 0) & (given["run"] > 0),
            f"stands beside a time per piece; pass over one of them: {waiver(table['duration'].title)}",
        )
        duration, run, lead, setup = (np.nan_to_num(values)[steps.row] for values in given.values())
        quantity = self._quantities()
        if self._progress:
            quantity = np.fmax(
                quantity - np.nan_to_num(self._progress.quantity_done)[steps.operation], 0
            )
            setup[self._progress.facts.is_reduced[steps.operation]] = 0
        return setup, duration + lead + run * quantity

    def _quantities(self) -> Floats:
        """Returns each entry's quantity: that of its row, or else that of its job."""
        reading, steps, table = self._reading, self._steps, self._table
        tables = reading.of("operations", "orders", having="quantity")
        own = table.numbers("quantity")[steps.row]
        of_job = reading.gather(reading.of("orders"), steps.jobs, "quantity")
        np.fmax.at(of_job, steps.job, np.where(np.isnan(of_job[steps.job]), own, np.nan))
        quantity = np.where(np.isnan(own), of_job[steps.job], own)
        time = table["run" if "run" in table else "duration"]
        if "run" not in table:
            if (
                tables
                and (np.nan_to_num(quantity, nan=1) != 1).any()
                and not reading.schema.own(time.title)
                and "duration" in table
            ):
                self._faults.add(
                    table.table.error(
                        f"is {time.title!r} for one piece or for the whole {tables[0]['quantity'].title!r}? Say so with"
                        f" {mapping('run', time.title)} or {reading.ignored.option(tables[0]['quantity'].title)}"
                    )
                )
        elif tables:
            lacking = np.unique(
                steps.job[np.isnan(quantity) & (table.numbers("run")[steps.row] > 0)]
            )
            rows = np.isin(steps.jobs.find(tables[0]["job"]), lacking)
            rows &= tables[0]["quantity"].where(lambda text: text.lower() in MISSING)
            self._faults.at(tables[0].table, rows, lambda _: "this order has no quantity")
        elif PER_PIECE.search(time.title.lower()) or table.kind == "routings":
            orders = (reading.of("orders") or [table])[0]
            self._faults.add(
                orders.table.error(
                    f"the column 'quantity' is missing, and {time.title!r} is per piece"
                )
            )
        return np.nan_to_num(quantity, nan=1)

    def _releases(self) -> tuple[Floats, Floats]:
        """Returns the jobs' releases, and those of the operations that must wait for longer."""
        reading, steps = self._reading, self._steps
        own = steps.by_operation(reading, "release", self._table.numbers("release"))
        of_job = np.fmax(reading.gather(reading.of("orders"), steps.jobs, "release"), 0)
        of_job = np.fmax(of_job, own[self._first[:-1]])
        return of_job, np.where(own > of_job[self._job], own, 0)

    def _weights(self) -> Floats:
        """Returns each job's weight. Priorities count down to 1, and an empty one is the lowest."""
        weight, priority = self._of_jobs("weight"), self._of_jobs("priority")
        levels = np.unique(priority[np.isnan(weight) & ~np.isnan(priority)])
        if len(levels):
            is_ranked = np.isnan(weight) & ~np.isnan(priority)
            top = (
                len(levels)
                + (np.isnan(weight) & ~is_ranked & ~np.isnan(self._of_jobs("due"))).any()
            )
            weight[is_ranked] = top - np.searchsorted(levels, priority[is_ranked])
            written = {}
            for table in self._reading.of("operations", "orders", having="priority"):
                written |= dict(
                    zip(table.values["priority"].tolist(), table["priority"].read(), strict=True)
                )
            pairs = [
                f"{written[level]} weighs {top - at}" for at, level in enumerate(levels.tolist())
            ]
            shown = pairs if len(pairs) < 7 else [*pairs[:2], "...", pairs[-1]]
            self._reading.remarks.append(f"priority {', '.join(shown)}")
        return np.nan_to_num(weight, nan=1)

    def _arcs(self) -> Precedence | None:
        """Returns the arcs, if there are waits after operations or parents that follow children."""
        reading, steps = self._reading, self._steps

        def parents(table: ShopTable) -> Floats:
            parent, job = steps.jobs.find(table["parent"]), steps.jobs.find(table["job"])
            is_listed = table["parent"].where(set(table["job"].texts).__contains__)  # but finished
            is_blank = table["parent"].where(lambda text: text.lower() in MISSING)
            is_unknown = (parent == ABSENT) & (job >= 0) & ~is_listed & ~is_blank
            self._faults.in_cells(table["parent"], is_unknown, "is not among the orders")
            self._faults.in_cells(
                table["parent"], (parent == job) & (job >= 0), "is the order itself"
            )
            return np.where(parent < 0, np.nan, parent)

        parent = reading.gather(self._about_jobs, steps.jobs, "parent", parents)
        wait = whole(
            np.nan_to_num(steps.by_operation(reading, "wait", self._table.numbers("wait")))
        )
        children = np.flatnonzero(~np.isnan(parent))
        if not len(children) and not wait.any():
            return None
        chains = Precedence.chains(indices(self._job))
        earlier: Indices = indices(np.append(chains.earlier, self._first[children + 1] - 1))
        later = np.append(chains.later, self._first[parent[children].astype(int)])
        return Precedence(len(self._job), earlier, later, wait[earlier])

    def _remarks(self) -> tuple[str, ...]:
        reading, clock = self._reading, self._reading.clock
        unit = [f"times in {UNITS[clock.seconds]}"] if clock.seconds else []
        unused = [f"not used: {', '.join(dict.fromkeys(reading.unused))}"] if reading.unused else []
        return (*unit, *reading.remarks, *unused)

    def _tables(self, shop: Shop) -> Tables:
        steps, clock = self._steps, self._reading.clock
        of_jobs: dict[str, Any] = {}
        for table in self._reading.of("orders"):
            job = steps.jobs.find(table["job"])
            rows = np.full(len(steps.jobs), len(table))
            rows[job[job >= 0]] = np.flatnonzero(job >= 0)
            of_jobs = self._carried(table, rows) | of_jobs
        of_operations = self._carried(self._table, steps.row[steps.leaders])
        is_dated_or_rich = clock.origin or shop.extras or self._progress
        return Tables(
            of_jobs,
            of_operations,
            self._machines.centres,
            UNITS.get(clock.seconds or 0, ""),
            self._reading.fingerprint() if is_dated_or_rich else "",
        )

    def _carried(self, table: ShopTable, rows: Any) -> dict[str, Any]:
        """Returns the cells in these rows of the user's own columns. A row past the end is empty."""
        own = [table[role] for role in CARRIED if role in table] + table.spare
        if "operation" in table and table["operation"] is not self._steps.names:
            own.append(attrs.evolve(table["operation"], title="operation name"))
        is_the_place = "machine" not in table and not any(self._machines.centres)
        return {
            column.title: np.array([*column.texts, ""], object)[np.append(column.codes, -1)[rows]]
            for column in sorted(
                own, key=lambda c: c.table.columns.index(c) if c in c.table.columns else -1
            )
            if column.title
            and column is not table.columns.get("job")
            and not (is_the_place and column is table.columns.get("centre"))
        }
