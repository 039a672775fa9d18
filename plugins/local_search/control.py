"""Sets an annealer's moves, temperature and penalty from what it has counted so far.

Nothing here depends on the scale of the costs. The constants were tuned on generated instances of
a dozen problems, which docs/local-search.md lists.
"""

import math

import numpy as np
from numpy.typing import NDArray

from heurion.contracts.decoder import Vector
from heurion.plugins.local_search._annealer import BIN_SHIFT, WHEEL_SLOTS, Annealer

MOVES_PER_ITERATION = 100
"""An iteration is thus about as much work as a generation of BRKGA."""

EXPLORATION = 0.06
"""The share of the time that all variants of move get equally, whatever they have gained."""
ITEMS_PER_DELTA = 16
"""A full evaluation is taken to cost as much as one delta for every so many items."""
MOVE_MEMORY, RISE_MEMORY = 0.85, 0.7
"""The weight that earlier counts keep from one epoch to the next."""

HOT_ACCEPTANCE = 0.08
"""The share of uphill moves that is accepted at the start of a very long round."""
LONG_ROUND, HEAT_EXPONENT = 2000, 0.6
"""Below `LONG_ROUND` moves per item, that share falls with this power of their number."""
LEVEL_WEIGHT = 25
"""How much moves of equal cost lower it, since they keep the search going without any heat."""
KEY_HEAT = 0.2
"""The factor on that share for a decoder's keys, where one move may change the whole solution."""
HOT_PHASE = 0.1
"""The share of a round in which the temperature follows that acceptance. Then it is cooled."""
COOLING = 0.18
"""The temperature at the end of a round, over that of its hot phase."""
QUENCH_PHASE, QUENCH_COOLING = 0.97, 0.3
"""From this share of a round on, the best solution is polished at a fraction of the temperature."""

FIRST_PENALTY = 4
"""The penalty starts at this many times the mean rise in cost over the mean rise in violation."""
FEASIBLE_SHARE = 0.15
"""The penalty is steered so that the solution is feasible for this share of the steps."""
PENALTY_SPEED = 2
"""How fast its logarithm changes at first, over as many steps as there are items."""


class Control:
    """Adapts one annealer between epochs."""

    def __init__(self, annealer: Annealer, size: int, is_decoded: bool) -> None:
        self.annealer, self.size = annealer, size
        self.level_weight = 0 if is_decoded else LEVEL_WEIGHT
        """Keys that keep the cost mostly stand for the same solution, so they go nowhere."""
        self.acceptance = HOT_ACCEPTANCE * (KEY_HEAT if is_decoded else 1)
        self.tried, self.gain = np.asarray(annealer.tried), np.asarray(annealer.gain)
        self.rises = np.asarray(annealer.rises)
        has_delta = [annealer.has_delta(variant) for variant in range(len(self.tried))]
        self.prices: Vector = np.where(has_delta, 1.0, max(1.0, size / ITEMS_PER_DELTA))
        """What a move of each variant costs. It is no measured time, so that runs repeat."""
        self.hot_temperature = 0.0
        self.steers_penalty = False

    def adapt(self, phase: float, round_moves: float, moves: int) -> None:
        """Prepares an epoch at this share of a round of `round_moves`, after `moves` in all."""
        annealer = self.annealer
        annealer.wheel = wheel(self._move_shares())
        acceptance = self._hot_acceptance(round_moves / self.size)
        cooling = COOLING ** max(0, (phase - HOT_PHASE) / (1 - HOT_PHASE))
        cooling *= QUENCH_COOLING if phase >= QUENCH_PHASE else 1
        if annealer.best_violation > 0:  # until a solution is feasible, anneal on the violation
            annealer.temperature = temperature_for(self.rises[1], acceptance * cooling**2)
        else:
            if phase < HOT_PHASE or not self.hot_temperature:
                self.hot_temperature = temperature_for(self.rises[0], acceptance)
            annealer.temperature = self.hot_temperature * cooling
            self._steer_penalty(moves / self.size)
        self.tried *= MOVE_MEMORY
        self.gain *= MOVE_MEMORY
        annealer.level_moves *= MOVE_MEMORY
        self.rises *= RISE_MEMORY

    def _move_shares(self) -> Vector:
        """Returns each variant's share of the moves, from what it has gained for its time."""
        spent, rates = self.tried * self.prices, np.ones(len(self.tried))
        if self.gain.any():
            # A variant that has hardly been tried is taken to be an average one.
            doubt = spent.mean() / 20
            rates = (self.gain + doubt * self.gain.sum() / spent.sum()) / (spent + doubt)
        time: Vector = (1 - EXPLORATION) * rates / rates.sum() + EXPLORATION / len(rates)
        return time / self.prices

    def _hot_acceptance(self, sweeps: float) -> float:
        level_share = self.annealer.level_moves / max(self.tried.sum(), 1)
        patience = (sweeps / (sweeps + LONG_ROUND)) ** HEAT_EXPONENT
        return float(self.acceptance * patience / (1 + self.level_weight * level_share))

    def _steer_penalty(self, sweeps: float) -> None:
        annealer = self.annealer
        if not self.steers_penalty:
            if not self.rises.any(axis=1).all():
                return
            cost, violation = (np.dot(*_distribution(row)) for row in self.rises)
            annealer.penalty *= FIRST_PENALTY * cost / violation  # `violation` has the old penalty
            self.steers_penalty = True
        speed = PENALTY_SPEED / self.size / (1 + sweeps) ** 0.25
        annealer.penalty_rise = math.exp(speed * FEASIBLE_SHARE)
        annealer.penalty_fall = math.exp(-speed * (1 - FEASIBLE_SHARE))


def wheel(shares: Vector) -> NDArray[np.uint8]:
    """Returns a table in which each variant has slots in proportion to its share."""
    limits = np.cumsum(shares) * (WHEEL_SLOTS / shares.sum())
    return np.searchsorted(limits, np.arange(WHEEL_SLOTS) + 0.5).astype(np.uint8)


def temperature_for(rises: Vector, acceptance: float) -> float:
    """Returns the temperature at which this share of the counted rises would be accepted."""
    if not rises.any() or acceptance <= 0:
        return 0
    amounts, shares = _distribution(rises)
    low, high = math.log(amounts[0]) - 3, math.log(amounts[-1]) + 3
    while high - low > 0.02:
        middle = (low + high) / 2
        is_cold = shares @ np.exp(-amounts / math.exp(middle)) < acceptance
        low, high = (middle, high) if is_cold else (low, middle)
    return math.exp(low)


def _distribution(rises: Vector) -> tuple[Vector, Vector]:
    """Returns the amounts that have been counted, and the share of each."""
    bins = np.flatnonzero(rises)
    return (np.maximum(bins, 1) << BIN_SHIFT).view(float), rises[bins] / rises.sum()
