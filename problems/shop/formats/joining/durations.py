"""How long each step takes: its setup, and its open quantity times its run."""

import numpy as np

from heurion.problems.shop.arrays import Floats, Mask
from heurion.problems.shop.formats.joining.progress import Progress
from heurion.problems.shop.formats.joining.steps import Steps
from heurion.problems.shop.formats.tables.notes import mapping
from heurion.problems.shop.formats.tables.reading import settle
from heurion.problems.shop.formats.tables.schema import PER_PIECE
from heurion.problems.shop.formats.tables.timescale import MAX_MINUTES, MAX_YEARS

PARTS = ("duration", "run", "lead", "setup")
"""The roles whose times add up to a step's."""


def read_durations(steps: Steps, is_outside: Mask, progress: Progress) -> tuple[Floats, Floats]:
    """Returns the setup and the other work of each entry of the long table, in ticks."""
    _require_one_meaning(steps, is_outside)
    duration, run, lead, setup = (np.nan_to_num(steps.table.numbers(r))[steps.row] for r in PARTS)
    done = np.nan_to_num(progress.quantity_done)[steps.operation]
    pieces = run * np.fmax(_quantities(steps) - done, 0)
    setup[progress.facts.is_reduced[steps.operation]] = 0
    if steps.reading.scale.origin:
        cause = f"takes over {MAX_YEARS} years for an order's quantity"
        steps.table.reject_cells("run", steps.row[pieces > MAX_MINUTES], cause)
    return setup, duration + lead + pieces


def _require_one_meaning(steps: Steps, is_outside: Mask) -> None:
    table, waiver = steps.table, steps.reading.waiver
    given = [role for role in PARTS if role in table]
    # A row with only a setup is complete beside a time per piece, but not beside a duration.
    blanks = [table.is_blank(role) for role in given if role != "setup" or "run" in table]
    table.reject_rows(np.all(blanks, axis=0), f"the cell under {table[given[0]].title!r} is empty")
    cause = (
        "is on a step that has a machine. Give outside work a row with no machine, title a pause"
        f" after the step 'wait', or plan without: {waiver(table['lead'].title)}"
    )
    table.reject_cells("lead", (table.numbers("lead") > 0) & ~is_outside, cause)
    has_both = (table.numbers("duration") > 0) & (table.numbers("run") > 0)
    cause = "stands beside a time per piece; pass over one of them"
    table.reject_cells("duration", has_both, f"{cause}: {waiver(table['duration'].title)}")


def _quantities(steps: Steps) -> Floats:
    """Returns each entry's quantity: that of its row, or else that of its job, or else 1."""
    reading, table, job = steps.reading, steps.table, steps.job[steps.operation]
    own, of_job = table.numbers("quantity")[steps.row], steps.by_order("quantity")
    settle(of_job, job, own)
    quantity = np.where(np.isnan(own), of_job[job], own)
    counted = next(iter(reading.of("orders", "operations", having="quantity")), None)
    if "run" in table and counted is not None:
        lacking = job[np.isnan(quantity) & (table.numbers("run")[steps.row] > 0)]
        rows = np.isin(steps.jobs.find(counted["job"]), lacking) & counted.is_blank("quantity")
        counted.reject_rows(rows, "this order has no quantity")
    elif "run" in table:
        if PER_PIECE.search(table["run"].title.lower()) or table.kind == "routings":
            cause = f"the column 'quantity' is missing, and {table['run'].title!r} is per piece"
            if not reading.of("orders"):
                cause += ". If the orders are in another file, add --set problem.orders=FILE"
            [*reading.of("orders"), table][0].reject(cause)
    elif "duration" in table and counted is not None:
        time, count = table["duration"].title, counted["quantity"].title
        if (np.nan_to_num(quantity, nan=1) != 1).any() and not reading.schema.own(time):
            question = f"is {time!r} for one piece or for the whole {count!r}?"
            answers = f"{mapping('run', time)} or {reading.waiver(count)}"
            table.reject(f"{question} Say so with {answers}")
    return np.nan_to_num(quantity, nan=1)
