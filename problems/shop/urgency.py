"""How urgent each operation is, given the due dates of its job and of the assemblies it feeds."""

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import NEVER, NONE, Times
from heurion.problems.shop.model import Shop
from heurion.problems.shop.precedence import Precedence


def due_dates(shop: Shop) -> Times:
    """Returns for each operation the earliest due date among the jobs that wait for it."""
    return earliest_onward(shop, shop.due[shop.job])


def orders(shop: Shop) -> Times:
    """Returns each operation's job or, if that has no due date, a job with one that it feeds."""
    with_due_date = np.where(shop.due < NEVER, np.arange(shop.jobs), NONE)[shop.job]
    fed = _greatest_onward(shop, with_due_date)
    return np.where((with_due_date == NONE) & (fed != NONE), fed, shop.job)


def weights(shop: Shop) -> NDArray[np.float64]:
    """Returns for each operation the greatest weight among the jobs that wait for it.

    A job with no due date only counts if none of them has one.
    """
    levels, rank = np.unique(shop.weight, return_inverse=True)
    rank = rank + np.where(shop.due < NEVER, len(levels), 0)
    return levels[_greatest_onward(shop, rank[shop.job]) % len(levels)]


def machine_times(shop: Shop) -> Times:
    """Returns each operation's shortest duration, or 0 for outside work."""
    return np.where(shop.machine[shop.quickest] == NONE, 0, shop.shortest)


def order_totals(shop: Shop, amount: ArrayLike) -> NDArray[np.float64]:
    """Returns for each operation the sum of `amount` over all operations of its order."""
    order = orders(shop)
    return np.bincount(order, amount).astype(np.float64)[order]


def onward(shop: Shop, amount: NDArray[np.float64]) -> NDArray[np.float64]:
    """Returns the greatest sum of `amount` over a chain of operations that follows each one."""
    if shop.arcs is None:
        return shop.after(amount)
    return _without_lags(shop.arcs).tails(np.rint(amount).astype(np.int64)).astype(np.float64)


def machine_time_onward(shop: Shop) -> Times:
    """Returns the longest chain of machine time that begins with each operation."""
    time = machine_times(shop)
    return time + _without_lags(shop.precedence).tails(time)


def latest_starts(shop: Shop) -> Times:
    """Returns how late each operation can start in an empty shop, and still keep all due dates
    and pins. In a shop without due dates, every job counts as due at 0."""
    due = shop.due[shop.job] if shop.has_due_dates else np.zeros(shop.operations, np.int64)
    return Timing(shop).latest_starts(shop, within_pins(shop, due))


def latest_starts_for_pins(shop: Shop) -> Times:
    """As `latest_starts`, for the pins alone. It is `NEVER` or more where no pin follows."""
    return Timing(shop).latest_starts(shop, within_pins(shop, np.full(shop.operations, 2 * NEVER)))


def within_pins(shop: Shop, deadline: Times) -> Times:
    """Returns the operations' deadlines, with those of the pinned ones brought forward."""
    return np.where(shop.pin == NONE, deadline, np.minimum(deadline, shop.pin + shop.shortest))


def earliest_onward(shop: Shop, deadline: Times) -> Times:
    """Returns for each operation the earliest deadline among it and all that follow it.

    `deadline` must be the same for all operations of a job.
    """
    return -_greatest_onward(shop, -deadline)


def _greatest_onward(shop: Shop, values: Times) -> Times:
    """Returns for each operation the greatest value among it and all that follow it."""
    if shop.arcs is None:
        return values  # they are by job, and no arc leaves a job
    return _without_lags(shop.arcs).tails(np.zeros(shop.operations, np.int64), values)


def _without_lags(arcs: Precedence) -> Precedence:
    return attrs.evolve(arcs, lag=np.zeros_like(arcs.lag))
