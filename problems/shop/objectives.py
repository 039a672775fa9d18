"""What a schedule is worth: its measures, and an objective's levels as weighted sums of them."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.errors import InputError, unknown
from heurion.problems.shop.arrays import NEVER, NONE, Times

if TYPE_CHECKING:
    from heurion.problems.shop.model import Schedule, Shop

MACHINE_CHANGE = 10
"""What another machine counts for among the changes, since it needs other tools and programs."""
MEASURES = {
    "makespan": "the end of the last operation",
    "weighted_tardiness": "the sum over late jobs of their weight times how late they are",
    "late_jobs": "the sum of the late jobs' weights",
    "max_lateness": "the most by which a job ends after its due date; negative if all are early",
    "flow_time": "the sum over jobs of their weight times the time from release to end",
    "setup_time": "the sum of all setups",
    "changes": "the workers and sequences that differ from the earlier plan's, and"
    f" {MACHINE_CHANGE} for each other machine",
}
"""The kernels number the measures in this order."""
DUE_DATE_MEASURES = ("weighted_tardiness", "late_jobs", "max_lateness")
COUNTS = ("late_jobs", "changes")
"""The measures that are not times."""
MAX_LEVELS = 7
MAX_WEIGHT = 10**9
_PLUS = re.compile(r"(?<![\d.][eE])\+")  # but not the sign of an exponent, as in 1e+06


@attrs.frozen
class Objective:
    """Levels to minimise, the most important first. Each has a weight for some measures."""

    levels: tuple[Mapping[str, float], ...]

    @classmethod
    def parse(cls, given: Any) -> "Objective":
        """Reads one level, or several in a list or between commas.

        A level is a measure's name, a table of weights by measure, or a sum such as
        `weighted_tardiness + 0.1 * setup_time`.
        """
        levels: list[Any] = []
        for each in given if isinstance(given, list | tuple) else [given]:
            levels += each.split(",") if isinstance(each, str) else [each]
        if not 1 <= len(levels) <= MAX_LEVELS:
            raise InputError(f"an objective has from 1 to {MAX_LEVELS} levels, not {len(levels)}")
        return cls(tuple(map(_parse_level, levels)))

    def uses(self, measure: str) -> bool:
        """Whether any level has this measure."""
        return any(measure in level for level in self.levels)

    @property
    def is_about_due_dates(self) -> bool:
        """Whether the first level has a measure of lateness."""
        return any(measure in self.levels[0] for measure in DUE_DATE_MEASURES)

    @property
    def is_longest_path(self) -> bool:
        """Whether the first level is a maximum over jobs, and not a sum."""
        return list(self.levels[0]) in (["makespan"], ["max_lateness"])

    def values(self, measures: Mapping[str, float], decimals: int = 0) -> tuple[float, ...]:
        """Returns each level's value in ticks. A count weighs as much as one unit of the user's."""
        return tuple(
            sum(
                weight * measures[name] * (10**decimals if name in COUNTS else 1)
                for name, weight in level.items()
            )
            for level in self.levels
        )

    def __str__(self) -> str:
        terms = (
            (name if weight == 1 else f"{weight:g} * {name}" for name, weight in level.items())
            for level in self.levels
        )
        return ", then ".join(map(" + ".join, terms))


MAKESPAN = Objective(({"makespan": 1},))
ON_TIME = Objective(({"weighted_tardiness": 1}, {"makespan": 1}))
"""The default for a shop with due dates."""


def checked_weight(value: Any, what: str) -> float:
    """Returns a weight, as an `int` if it is whole, or raises an `InputError` about `what`."""
    is_number = isinstance(value, int | float | np.number) and not isinstance(value, bool)
    if not is_number or not 0 <= value <= MAX_WEIGHT:
        raise InputError(f"{what} must be a number from 0 to {MAX_WEIGHT:g}, not {value!r:.40}")
    return int(value) if value == int(value) else float(value)


def evaluate(shop: "Shop", schedule: "Schedule") -> tuple[float, ...]:
    """Returns the value of each level of the shop's objective. The schedule is not checked."""
    used = [name for name in MEASURES if shop.objective.uses(name)]
    return shop.objective.values(measure(shop, schedule, used), shop.labels.decimals)


def measure(
    shop: "Shop", schedule: "Schedule", names: Sequence[str] | None = None
) -> dict[str, float]:
    """Returns these measures in ticks, or by default all that mean something in this shop.

    After a freeze, they are those of the whole plan.
    """
    shop, schedule = shop.whole(schedule)
    if names is None:
        names = [name for name in MEASURES if name != "changes" or shop.reference is not None]
    found = measure_jobs(shop, job_ends(shop, schedule), names)
    if "setup_time" in names:
        found["setup_time"] = int(schedule.setups(shop).sum())
    if "changes" in names:
        found["changes"] = _changes(shop, schedule)
    return {name: found[name] for name in names}


def blend(shop: "Shop", typical: "Schedule | None" = None) -> dict[str, float]:
    """Returns one weight for each measure, such that each level outweighs all later ones.

    Kernels are guided by that one sum. How much a level can vary is judged by a `typical`
    schedule; without one, only the first level counts.
    """
    weights: dict[str, float] = {}
    values = evaluate(shop, typical) if typical else ()
    least_job_weight = float(shop.weight.min(where=shop.weight > 0, initial=1))
    scale = 1.0
    for index, level in enumerate(shop.objective.levels):
        for name, weight in level.items():
            in_ticks = weight * (10**shop.labels.decimals if name in COUNTS else 1)
            weights[name] = weights.get(name, 0) + scale * in_ticks
        if index + 1 >= len(values):
            break
        following = shop.objective.levels[index + 1]
        spread = 2 * abs(values[index + 1]) + 4 * shop.operations * sum(following.values())
        scale *= min(level.values()) * least_job_weight / spread
    return weights


def job_ends(shop: "Shop", schedule: "Schedule") -> Times:
    """Returns when each job ends, which is when the last of its operations does."""
    return np.maximum.reduceat(schedule.end, shop.first_operation[:-1])


def measure_jobs(shop: "Shop", end: Times, names: Sequence[str]) -> dict[str, float]:
    """Returns those of these measures that follow from when the jobs end."""
    lateness = end - shop.due
    formulas: dict[str, Callable[[], float]] = {
        "makespan": lambda: int(end.max()),
        "weighted_tardiness": lambda: _weighted_sum(shop, np.maximum(lateness, 0)),
        "late_jobs": lambda: _weighted_sum(shop, lateness > 0),
        "max_lateness": lambda: int(lateness.max()) if (shop.due < NEVER).any() else 0,
        "flow_time": lambda: _weighted_sum(shop, end - shop.opening.job_time),
    }
    return {name: formulas[name]() for name in names if name in formulas}


def _weighted_sum(shop: "Shop", amounts: NDArray[Any]) -> float:
    """With whole weights the sum is an exact `int`, however large."""
    total = math.fsum((shop.weight * amounts).tolist())
    if (shop.weight % 1).any():
        return total
    if abs(total) < 2**53:
        return int(total)
    return int(shop.weight.astype(np.int64).astype(object) @ np.asarray(amounts, object))


def _changes(shop: "Shop", schedule: "Schedule") -> int:
    """Counts other machines, other workers, and operations that follow one that they preceded."""
    earlier = shop.reference
    if earlier is None:
        return 0
    planned = earlier.position != NONE
    stayed = planned & (shop.machine[schedule.option] == earlier.machine)
    previous = schedule.previous(shop.machine[schedule.option])
    overtaken = stayed & (previous != NONE) & stayed[previous]
    overtaken &= earlier.position[previous] > earlier.position
    other_worker = planned & (schedule.worker != earlier.worker)
    return int(MACHINE_CHANGE * (planned & ~stayed).sum() + other_worker.sum() + overtaken.sum())


def _parse_level(given: Any) -> dict[str, float]:
    if isinstance(given, str):
        terms = list(map(_parse_term, _PLUS.split(given)))
        if len(dict(terms)) < len(terms):
            raise InputError(f"the level {given!r:.60} names a measure twice")
        given = dict(terms)
    if not isinstance(given, Mapping):
        raise InputError(f"a level is a measure or a table of weights, not {given!r:.60}")
    level = {}
    for name, weight in given.items():
        if name not in MEASURES:
            raise InputError(unknown("measure", str(name), MEASURES))
        if checked := checked_weight(weight, f"the weight of {name}"):
            level[name] = checked
    if not level:
        raise InputError("a level of the objective needs a measure whose weight is above 0")
    return level


def _parse_term(term: str) -> tuple[str, float]:
    weight, _, name = term.rpartition("*")
    try:
        return name.strip(), float(weight or 1)
    except ValueError:
        raise InputError(f"write a weight first, as in 0.1 * setup_time, not {term!r}") from None
