"""Giving operations their times without a search."""

import numpy as np
from numpy.typing import ArrayLike

from heurion.problems.shop._costs import Costs
from heurion.problems.shop._timetable import Timetable
from heurion.problems.shop.arrays import NONE, indices
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import blend, evaluate

SECONDS_PER_OPTION, WORKER_FACTOR = 2e-6, 6
"""Ample time for closing gaps. It takes longer where each gap also needs a worker."""
LEAST_SECONDS = 0.1
LOADING_SECONDS = 7e-7
"""For each operation, the part of that time that goes to filling the timetable and reading it."""
WORK_PER_SECOND = 1e9
"""The timetable counts its work instead of reading a clock, so that runs repeat."""


def lay_out(
    shop: Shop,
    order: ArrayLike,
    option: ArrayLike = NONE,
    worker: ArrayLike = NONE,
    *,
    fill_gaps: bool = False,
) -> Schedule:
    """Starts each operation in turn as early as it can. Pinned ones are booked first.

    The order is repaired where it breaks precedence. Where an operation's option or worker is
    `NONE`, it gets the one that ends it soonest. With `fill_gaps` an operation may pass those
    before it. The schedule can miss a pin, or need a calendar that has closed: check it.
    """
    timetable = Timetable(shop, Costs(shop, {}))
    options, workers = (
        indices(np.broadcast_to(each, shop.operations)) for each in (option, worker)
    )
    timetable.lay_out(shop.precedence.repair(order), options, workers, fill_gaps)
    return timetable.schedule()


def make_timetable(shop: Shop, typical: Schedule) -> Timetable:
    """Returns an empty timetable whose costs blend the objective's levels, as `blend` says."""
    return Timetable(shop, Costs(shop, blend(shop, typical)))


def closing_seconds(shop: Shop) -> float:
    """Returns the time to set aside for `close_gaps`."""
    return SECONDS_PER_OPTION * shop.options * (WORKER_FACTOR if shop.workers else 1)


def close_gaps(shop: Shop, schedule: Schedule, seconds: float | None = None) -> Schedule:
    """Moves operations into earlier gaps until none fits one without harm.

    No operation ends later than before, and setups and changes that the objective counts do not
    grow. The schedule must be feasible. It ends early after about so many `seconds`.
    """
    seconds = closing_seconds(shop) if seconds is None else seconds
    if (left := LEAST_SECONDS + seconds - LOADING_SECONDS * shop.operations) <= 0:
        return schedule
    timetable = make_timetable(shop, schedule)
    timetable.load(schedule)
    limit = timetable.work + int(left * WORK_PER_SECOND)
    by_start = schedule.sorted_by(schedule.start)
    while timetable.close_gaps(shop.precedence.repair(by_start), limit):
        closed = timetable.schedule()
        # After a freeze, the timetable does not see what a change means for the frozen operations.
        if shop.frozen and evaluate(shop, closed) > evaluate(shop, schedule):
            break
        schedule, by_start = closed, closed.order
    return schedule
