"""Johnson's order of the jobs, for shops whose routes share a direction.

Where all jobs pass one group of machines before another, a good schedule begins with the jobs that
are quick to reach the late machines, and ends with those that have little to do there. Moves of
single operations take very long to find that unaided.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from heurion.problems.shop.model import Shop

SOFTNESS = 1, 2
"""The range of the soft maximum's scale, in mean durations."""
LAG_SHARE = 0.8
"""How much of a job's own work between two machines counts in a path. Others can overtake it."""
SWEEPS, MOST_INSERTIONS = 2, 150
"""Each job is inserted so many times, within this limit for all jobs."""


class Johnson:
    """Measures how far the routes share a direction, and orders the jobs to suit it."""

    def __init__(self, shop: Shop) -> None:
        self._shop = shop
        steps = np.ones(shop.operations)
        self.depth = (shop.before(steps) + 0.5) / np.diff(shop.first_operation)[shop.job]
        """How far along its route each operation is, from 0 to 1."""
        machine = shop.machine[shop.quickest] + 1  # outside work counts as one more machine
        mean_depth = np.bincount(machine, self.depth)[machine] / np.bincount(machine)[machine]
        self.flow = float(np.var(mean_depth)) / max(float(np.var(self.depth)), 1e-9)
        """The share of the depths' variance that machines explain: 1 in a flow shop."""
        lateness = np.clip(0.5 + 3 * (mean_depth - 0.5), 0, 1)
        self._early = np.bincount(shop.job, shop.shortest * (1 - lateness)) + 1
        self._late = np.bincount(shop.job, shop.shortest * lateness) + 1

    def places(self, rng: np.random.Generator | None = None) -> NDArray[np.float64]:
        """Returns each job's place from 0 to 1, by a smooth form of the rule. `rng` adds noise."""
        early, late = self._early, self._late
        if rng is not None:
            early, late = (early, late) * rng.lognormal(0, 0.08, (2, len(early)))
        return np.argsort(np.argsort(1 / late - 1 / early)) / len(early)

    def balanced_places(self, rng: np.random.Generator) -> NDArray[np.float64]:
        """Returns `places`, improved with regard to each machine instead of the two groups.

        Take a job, an early machine and a late one. The early machine's work up to that job, and
        the late machine's from it on, nearly form a path. Jobs are moved, one at a time, to where
        the soft maximum of all such paths is least.
        """
        order, (work, lag, is_late) = np.argsort(self.places(rng)), self._stages
        least = max(work.sum(0).max(), lag.max(), 1) / 100  # so that no exponential overflows
        softness = max(rng.uniform(*SOFTNESS) * self._shop.shortest.mean(), least)
        growth, reach = np.exp(work / softness), np.exp(LAG_SHARE * lag / softness)
        early, late = growth[:, ~is_late], growth[:, is_late]
        onward, inward = reach[:, ~is_late], reach[:, is_late]
        for job in np.tile(rng.permutation(order), SWEEPS)[:MOST_INSERTIONS]:
            order = order[order != job]
            # These are exponentials of the work before and after each place, so sums are products.
            done = np.vstack([np.ones_like(early[0]), early[order]]).cumprod(0)
            left = np.vstack([np.ones_like(late[0]), late[order[::-1]]]).cumprod(0)[::-1]
            heads, tails = done[1:] * onward[order], left[:-1] * inward[order]
            if_behind = (heads @ early[job]) * tails.sum(1)
            if_ahead = heads.sum(1) * (tails @ late[job])
            cost = (done @ (early[job] * onward[job])) * (left @ (late[job] * inward[job]))
            cost[1:] += if_ahead.cumsum()
            cost[:-1] += if_behind[::-1].cumsum()[::-1]
            order = np.insert(order, cost.argmin(), job)
        return np.argsort(order) / len(order)

    @cached_property
    def _stages(self) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.bool_]]:
        """By job and machine, the work to expect and the job's work from there to the other group.

        The third array says which machines are late.
        """
        shop = self._shop
        machine, op = np.unique(shop.machine, return_inverse=True)[1], shop.owner
        is_late = np.bincount(machine, self.depth[op]) > 0.5 * np.bincount(machine)
        in_late = is_late[machine[shop.quickest]]
        between = np.where(
            in_late, shop.before(shop.shortest * in_late), shop.after(shop.shortest * ~in_late)
        )
        work, lag = np.zeros((2, shop.jobs, len(is_late)))
        np.add.at(work, (shop.job[op], machine), shop.share[op])
        lag[shop.job[op], machine] = between[op]
        return work, lag, is_late
