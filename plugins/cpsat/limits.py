"""Which shops CP-SAT can state exactly, and how far in time its model must reach."""

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from heurion.contracts import Levels
from heurion.plugins.cpsat.ways import serial_horizon
from heurion.problems.shop.arrays import NEVER, Mask
from heurion.problems.shop.bound import least_measures
from heurion.problems.shop.model import Shop
from heurion.problems.shop.validation import horizon as horizon_without_calendars

MAX_VARIABLES = 500_000
MAX_DENOMINATOR = 10**6
MAX_VALUE = 2**53
"""CP-SAT reports its bounds as floats, which hold whole numbers up to this."""
BY_JOB_WEIGHT = ("weighted_tardiness", "late_jobs", "flow_time")


def refusal(shop: Shop) -> str | None:
    """Returns why the shop has no exact model of a useful size, or None if it may have one."""
    if (size := variables(shop)) > MAX_VARIABLES:
        return f"its model would have {size:,} variables, and the limit is {MAX_VARIABLES:,}"
    whole = shop.frozen.shop if shop.frozen else shop
    if any(denominator(whole, level) > MAX_DENOMINATOR for level in shop.objective.levels):
        return "it needs weights with at most six decimals in all"
    return None


def variables(shop: Shop) -> int:
    """Estimates the model's size: a variable for each choice, and for each pair in a sequence."""
    queue = np.bincount(shop.machine + 1, minlength=shop.machines + 1)[1:]
    return int(choices(shop) + (queue[needs_sequence(shop)] ** 2).sum())


def choices(shop: Shop) -> int:
    """Counts the pairs of an option and a worker for it."""
    return int(np.array([max(len(crew), 1) for crew in shop.crews])[shop.crew].sum())


def needs_sequence(shop: Shop) -> Mask:
    """Returns for each machine whether it matters which operation directly follows which."""
    counts_changes = shop.reference is not None and shop.objective.uses("changes")
    return np.logical_or(shop.setup.any(axis=(1, 2)), counts_changes)


def exactly(weight: float) -> Fraction:
    """Returns the simplest fraction that a weight stands for, such as a tenth or a third."""
    simple = Fraction(weight).limit_denominator(MAX_DENOMINATOR)
    return simple if float(simple) == weight else Fraction(weight)


def denominator(shop: Shop, level: Mapping[str, float]) -> int:
    """Returns the least factor that makes all of a level's weights whole, with the jobs' own."""
    of_jobs = math.lcm(*(exactly(weight).denominator for weight in set(shop.weight.tolist())))
    return math.lcm(
        *(
            exactly(weight).denominator * (of_jobs if name in BY_JOB_WEIGHT else 1)
            for name, weight in level.items()
        )
    )


def horizon(shop: Shop, best: Levels) -> int:
    """Returns a time by which an optimal schedule ends. `best` is any schedule's worth, or ()."""
    deadline = np.full(shop.jobs, math.inf)
    if best:
        # No measure of the first level can rise by more than the level is above its bound.
        least = least_measures(shop)
        slack = best[0] - shop.objective.values(least, shop.labels.decimals)[0]
        due = np.where(shop.due < NEVER, shop.due, math.inf)
        for name, weight in shop.objective.levels[0].items():
            most = least[name] + slack / weight
            per_job = np.divide(
                most, shop.weight, where=shop.weight > 0, out=np.full(shop.jobs, math.inf)
            )
            limits = {
                "makespan": most,
                "max_lateness": due + most,
                "weighted_tardiness": due + per_job,
                # A frozen job can have ended before its release, and so make room for others.
                "flow_time": math.inf if shop.frozen else shop.opening.job_time + per_job,
            }
            deadline = np.minimum(deadline, limits.get(name, math.inf))
    latest = deadline.max() * (1 + 1e-12) + 1e-6  # against rounding
    if len(shop.calendars) == 1:
        return int(min(latest, horizon_without_calendars(shop)))
    if "makespan" in shop.objective.levels[0] and best:
        return int(latest)
    return int(min(latest, serial_horizon(shop)))
