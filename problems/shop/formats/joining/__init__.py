"""Joins a planner's tables into one shop. A lone table of operations comes this way too.

steps: each job's operations in their order. All other modules here build on it.
orders: releases, due dates, weights and the links between jobs.
machines, operators: who and what can do each operation.
shifts: their calendars.
durations, setups: how long each operation takes, and each change of family.
progress: what is done, running or pinned.

The tables are columns already, so they go into the model as arrays, and not through `ShopBuilder`
one row at a time, which would take several times as long. Both ways end in `validate`.

Arrays here go by one of four things, each of which has one or more of the next:

job: an order.
operation: one step of a job. A `Shop`'s operations are numbered job by job.
entry: an operation with one *row* of the table of steps. Several are alternatives.
option: an entry with one machine, since a row may name a work centre.
"""

from typing import Any

import attrs
import numpy as np

from heurion.problems.shop.arrays import NONE, indices, offsets, times
from heurion.problems.shop.calendars import ALWAYS
from heurion.problems.shop.formats.cells.names import Positions, as_name
from heurion.problems.shop.formats.joining.durations import read_durations
from heurion.problems.shop.formats.joining.machines import Machines
from heurion.problems.shop.formats.joining.operators import Operators
from heurion.problems.shop.formats.joining.orders import Orders
from heurion.problems.shop.formats.joining.progress import Progress
from heurion.problems.shop.formats.joining.setups import Setups
from heurion.problems.shop.formats.joining.shifts import Calendars
from heurion.problems.shop.formats.joining.steps import Steps
from heurion.problems.shop.formats.tables.reading import Reading
from heurion.problems.shop.formats.tables.roles import ShopTable
from heurion.problems.shop.formats.tables.timescale import UNITS, WORKING_DAYS, round_up
from heurion.problems.shop.labels import Labels
from heurion.problems.shop.model import Boundary, Shop
from heurion.problems.shop.replanning.background import Background, Columns, TableDetails
from heurion.problems.shop.validation import validate

CARRIED = ("part", "quantity", "priority", "parent", "centre", "family")
"""The roles whose columns the plan repeats, beside the columns that have none."""


def join_tables(reading: Reading) -> Shop:
    """Returns what is left to plan of the shop, or raises an error with all that is wrong."""
    steps = Steps(reading)
    orders, machines = Orders(steps), Machines(steps)
    operators = Operators(steps, machines)
    calendars = Calendars(reading, machines, operators)
    progress = Progress(steps, machines, operators)

    entry, machine = machines.options()
    row, operation = indices(steps.row[entry]), indices(steps.operation[entry])
    setup, work = read_durations(steps, machines.is_outside, progress)
    duration = round_up(setup + work)[entry]
    crews, crew, is_setup_only = operators.crews(row, machine)
    attended = np.where(is_setup_only, round_up(setup)[entry], duration)
    crew[(attended == 0) & (duration > 0)] = 0

    # Of two such options the search would take the quicker, though the other may be the true one.
    is_repeat = ~np.diff([operation, machine, crew], prepend=NONE).any(axis=0) & (machine != NONE)
    cause = "names a machine that another row of this step names too"
    reading.faults.in_cells(steps.table.either("machine", "centre"), row[is_repeat], cause)

    numbers = {ALWAYS: 0}
    calendar = indices([numbers.setdefault(each, len(numbers)) for each in calendars.by_resource()])
    option_calendar = np.zeros(len(row), np.int32)
    if WORKING_DAYS.search(steps.table["lead"].title.lower()) and reading.scale.origin:
        option_calendar[machine == NONE] = numbers.setdefault(calendars.weekdays(), len(numbers))

    setups = Setups(steps, machines)
    cause = "this operation needs a family, since its machine has setups"
    steps.table.reject_rows(row[setups.lacks_family(operation, machine)], cause)
    available = reading.gather(machines.names, "available", "operations", "machines")
    job_release, release = orders.releases()
    weight, arcs = orders.weights(), orders.arcs()
    reading.faults.stop_if_any()

    count, workers = len(machines.names), len(operators.names)
    shop = Shop(
        first_operation=orders.first_operation,
        first_option=offsets(np.bincount(operation)),
        machines=count,
        workers=workers,
        machine=machine,
        duration=duration,
        crew=crew,
        unattended=np.where(crew > 0, duration - attended, 0),
        option_calendar=option_calendar,
        family=setups.family,
        release=release,
        due=orders.due,
        weight=weight,
        machine_calendar=calendar[:count],
        worker_calendar=calendar[count:],
        calendars=tuple(numbers),
        crews=tuple(crews),
        setup=setups.matrices,
        arcs=arcs,
        opening=Boundary(job_release, np.fmax(available, 0), setups.mounted, times([0] * workers)),
        labels=_labels(steps, machines, operators, setups),
    )
    table = steps.table.table
    shop = validate(shop, lambda cause, at: table.error(cause, None if at is None else row[at]))
    facts, now = progress.facts if progress.is_given else None, reading.scale.now
    if facts and now is None:
        now = facts.latest()
    tables = TableDetails(
        _carried_of_jobs(reading, steps),
        _carried(steps.table, steps.first_row, steps, any(machines.centres)),
        machines.centres,
        UNITS.get(reading.scale.seconds or 0, ""),
        reading.fingerprint() if shop.extras or now is not None else "",
    )
    # The background keeps the user's columns for the plan. With no progress, all is left to plan.
    return Background(shop, tables, facts, now).remainder(facts, now or 0)


def _labels(steps: Steps, machines: Machines, operators: Operators, setups: Setups) -> Labels:
    reading = steps.reading
    scale, names = reading.scale, np.array(list(map(as_name, steps.names.texts)), object)
    unit = [f"times in {UNITS[scale.seconds]}"] if scale.seconds else []
    unused = [f"not used: {', '.join(dict.fromkeys(reading.unused))}"] if reading.unused else []
    return Labels(
        jobs=steps.jobs.names,
        operations=names[steps.names.codes[steps.first_row]].tolist(),
        machines=machines.names.names,
        workers=operators.names,
        families=["", *setups.names.names],
        decimals=scale.decimals,
        origin=scale.origin,
        remarks=(*unit, *reading.remarks, *unused),
    )


def _carried_of_jobs(reading: Reading, steps: Steps) -> Columns:
    carried: dict[str, Any] = {}
    for table in reading.of("orders"):
        job = steps.jobs.find(table["job"])
        rows = np.full(len(steps.jobs), len(table))
        rows[job[job >= 0]] = np.flatnonzero(job >= 0)
        carried |= _carried(table, rows, steps, has_centres=True)
    return carried


def _carried(table: ShopTable, rows: Positions, steps: Steps, has_centres: bool) -> Columns:
    """Returns the cells in these rows of the user's own columns. A row past the end is empty."""
    roles = [role for role in CARRIED if role != "centre" or has_centres]
    if table.kind == "routings":  # the orders have that column too
        roles.remove("part")
    own = [*(table[role] for role in roles if role in table), *table.spare]
    columns = [column for column in table.table.columns if column in own and column.title]
    if "operation" in table and table["operation"] is not steps.names:
        columns.insert(0, attrs.evolve(table["operation"], title="operation name"))
    return {
        column.title: np.array([*column.texts, ""], object)[np.append(column.codes, -1)[rows]]
        for column in columns
        if column is not table.columns.get("job")
    }
