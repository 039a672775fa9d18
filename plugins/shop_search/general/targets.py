"""The times that jobs and operations should aim for, under a shop's objective."""

import numpy as np

from heurion.problems.shop import urgency
from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import NEVER, Times
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import DUE_DATE_MEASURES, job_ends


def deadlines(shop: Shop, typical: Schedule) -> Times:
    """Returns the end that each job should aim for, under the first level that cares.

    None is earlier than the job could end in an empty shop.
    """
    ideal, end = shop.ideal_ends, job_ends(shop, typical)
    for level in shop.objective.levels:
        if "flow_time" in level:
            return ideal
        if level.keys() & set(DUE_DATE_MEASURES):
            early = min((end - shop.due).max(), 0) if "max_lateness" in level else 0
            # A job without a due date comes last, at a time that does not swamp a rule's means.
            last = 2 * shop.due.max(where=shop.due < NEVER, initial=end.max())
            return np.maximum(np.minimum(shop.due + early, min(last, NEVER)), ideal)
        if "makespan" in level:
            break
    return np.maximum(int(np.quantile(end, 0.9)), ideal)


def aims(shop: Shop, deadline: Times) -> Times:
    """Returns how late each operation can start if all jobs are to meet their deadlines."""
    return Timing(shop).latest_starts(shop, urgency.within_pins(shop, deadline[shop.job]))
