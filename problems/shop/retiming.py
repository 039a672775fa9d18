"""Giving operations their times without a search."""

import numpy as np
from numpy.typing import ArrayLike

from heurion.problems.shop._costs import Costs
from heurion.problems.shop._timetable import Timetable
from heurion.problems.shop.arrays import NONE, indices
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import blend, evaluate

WORK_PER_OPTION = 1000
LEAST_WORK = 100_000_000
"""With `WORK_PER_OPTION`, this keeps closing gaps to about a tenth of a second and a microsecond
for each option."""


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


def close_gaps(shop: Shop, schedule: Schedule) -> Schedule:
    """Moves operations into earlier gaps until none fits one without harm.

    No operation ends later than before, and setups and changes that the objective counts do not
    grow. The schedule must be feasible.
    """
    timetable = Timetable(shop, Costs(shop, blend(shop, schedule)))
    timetable.load(schedule)
    limit = timetable.work + LEAST_WORK + WORK_PER_OPTION * shop.options
    by_start = schedule.order[np.argsort(schedule.start[schedule.order], kind="stable")]
    while timetable.close_gaps(shop.precedence.repair(by_start), limit):
        closed = timetable.schedule()
        # After a freeze, the timetable does not see what a change means for the frozen operations.
        if shop.frozen and evaluate(shop, closed) > evaluate(shop, schedule):
            break
        schedule, by_start = closed, closed.order
    return schedule
