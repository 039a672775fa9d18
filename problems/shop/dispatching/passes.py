"""One pass of dispatching, made to fit around pinned operations."""

from collections.abc import Callable

import numpy as np

from heurion.problems.shop import urgency
from heurion.problems.shop.arrays import NEVER, NONE
from heurion.problems.shop.checker import faults
from heurion.problems.shop.dispatching._dispatcher import Dispatcher
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.retiming import lay_out
from heurion.rules import Rule


def dispatch(
    shop: Shop, rule: Rule, routing: Rule, progress: Callable[[], float] = lambda: 0
) -> Schedule:
    """Returns the schedule that these rules give. `progress` is as for `Dispatcher.run`.

    With pins or with calendars that close for good, it may be infeasible.
    """
    dispatcher = Dispatcher(shop, rule, routing)
    dispatcher.run(progress)
    return around_pins(shop, dispatcher.schedule())


def around_pins(shop: Shop, schedule: Schedule) -> Schedule:
    """Books the pins first, then what must precede them, and then the rest in its order."""
    if (shop.pin == NONE).all():
        return schedule
    latest = urgency.latest_starts_for_pins(shop)
    priority = np.where(latest < NEVER, latest - NEVER, schedule.start)
    return lay_out(shop, schedule.sorted_by(priority), fill_gaps=True)


def is_feasible(shop: Shop, schedule: Schedule) -> bool:
    """Whether a pass has kept all pins and calendars. It cannot break any other constraint."""
    may_fail = (shop.pin != NONE).any() or schedule.end.max() >= NEVER
    return not (may_fail and faults(shop, schedule))
