"""Johnson's order of the jobs, for shops whose routes share a direction.

Where all jobs pass one group of machines before another, a good schedule begins with the jobs that
are quick to reach the late machines, and ends with those that have little to do there. Moves of
single operations take very long to find that unaided.
"""

import numpy as np
from numpy.typing import NDArray

from heurion.problems.shop.model import Shop


class Johnson:
    """Measures how far the routes share a direction, and orders the jobs to suit it."""

    def __init__(self, shop: Shop) -> None:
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
