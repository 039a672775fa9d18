"""How long each step takes: its setup, and its open quantity times its run."""

import numpy as np

from heurion.io.cells import MISSING
from heurion.io.columns import Column
from heurion.problems.shop.arrays import Floats, Mask
from heurion.problems.shop.formats.assembly.progress import Progress
from heurion.problems.shop.formats.assembly.steps import Steps
from heurion.problems.shop.formats.tables.clock import MAX_MINUTES, MAX_YEARS
from heurion.problems.shop.formats.tables.reading import Reading, settle
from heurion.problems.shop.formats.tables.roles import ShopTable, mapping
from heurion.problems.shop.formats.tables.schema import PER_PIECE

PARTS = ("duration", "run", "lead", "setup")
"""The roles whose times add up to a step's."""


def read_durations(
    reading: Reading, steps: Steps, is_outside: Mask, progress: Progress | None
) -> tuple[Floats, Floats]:
    """Returns the setup and the other work of each entry of the long table, in ticks."""
    _require_one_meaning(reading, steps.table, is_outside)
    duration, run, lead, setup = (np.nan_to_num(steps.table.numbers(r))[steps.row] for r in PARTS)
    quantity = _quantities(reading, steps)
    if progress:
        quantity = np.fmax(quantity - np.nan_to_num(progress.quantity_done)[steps.operation], 0)
        setup[progress.facts.is_reduced[steps.operation]] = 0
    if reading.clock.origin:
        cause = f"takes over {MAX_YEARS} years for an order's quantity"
        reading.faults.in_cells(steps.table["run"], steps.row[run * quantity > MAX_MINUTES], cause)
    return setup, duration + lead + run * quantity


def _is_blank(column: Column) -> Mask:
    return column.where(lambda text: text.lower() in MISSING)


def _require_one_meaning(reading: Reading, table: ShopTable, is_outside: Mask) -> None:
    faults, waiver = reading.faults, reading.ignored.option
    given = [table[role] for role in PARTS if role in table]
    # A row with only a setup is complete beside a time per piece, but not beside a duration.
    needed = [
        column for column in given if "run" in table or column is not table.columns.get("setup")
    ]
    is_blank = np.all(list(map(_is_blank, needed)), axis=0)
    faults.at(table.table, is_blank, lambda _: f"the cell under {given[0].title!r} is empty")
    faults.in_cells(
        table["lead"],
        (table.numbers("lead") > 0) & ~is_outside,
        "is on a step that has a machine. Give outside work a row with no machine, title a pause"
        f" after the step 'wait', or plan without: {waiver(table['lead'].title)}",
    )
    faults.in_cells(
        table["duration"],
        (table.numbers("duration") > 0) & (table.numbers("run") > 0),
        f"stands beside a time per piece; pass over one of them: {waiver(table['duration'].title)}",
    )


def _quantities(reading: Reading, steps: Steps) -> Floats:
    """Returns each entry's quantity: that of its row, or else that of its job, or else 1."""
    table, faults = steps.table, reading.faults
    own = table.numbers("quantity")[steps.row]
    of_job = reading.gather(reading.of("orders"), steps.jobs, "quantity")
    settle(of_job, steps.job, own)
    quantity = np.where(np.isnan(own), of_job[steps.job], own)
    counted = next(iter(reading.of("orders", "operations", having="quantity")), None)
    if "run" in table and counted is not None:
        lacking = steps.job[np.isnan(quantity) & (table.numbers("run")[steps.row] > 0)]
        rows = np.isin(steps.jobs.find(counted["job"]), lacking) & _is_blank(counted["quantity"])
        faults.at(counted.table, rows, lambda _: "this order has no quantity")
    elif "run" in table:
        if PER_PIECE.search(table["run"].title.lower()) or table.kind == "routings":
            cause = f"the column 'quantity' is missing, and {table['run'].title!r} is per piece"
            if not reading.of("orders"):
                cause += ". If the orders are in another file, add --set problem.orders=FILE"
            faults.add([*reading.of("orders"), table][0].table.error(cause))
    elif "duration" in table and counted is not None:
        time, count = table["duration"].title, counted["quantity"].title
        if (np.nan_to_num(quantity, nan=1) != 1).any() and not reading.schema.own(time):
            cause = (
                f"is {time!r} for one piece or for the whole {count!r}? Say so with"
                f" {mapping('run', time)} or {reading.ignored.option(count)}"
            )
            faults.add(table.table.error(cause))
    return np.nan_to_num(quantity, nan=1)
