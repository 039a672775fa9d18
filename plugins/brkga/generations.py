"""The loop of Algorithm 1, a generation at a time, with migration and restarts."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from heurion import Advice, Decoder, InputError, Search
from heurion.contracts import Vector
from heurion.contracts.advisor import checked_prior
from heurion.plugins.brkga._islands import Islands
from heurion.plugins.brkga.evaluation import evaluation_for
from heurion.plugins.brkga.parameters import Parameters

MAX_KEYS = 2**30


class Generations:
    """A running BRKGA, which offers each new best solution to the search.

    Another solver can hold several, and do work of its own between their steps.
    `starts` are keys for the first population. Use it in a `with`, which ends its threads.
    """

    _age: int
    """The generations since the last start or restart."""
    _last_gain: int
    """The age at which `_lowest`, the lowest cost since then, was reached."""
    _lowest: float

    def __init__(
        self,
        parameters: Parameters,
        search: Search,
        decoder: Decoder,
        advice: Advice | None = None,
        starts: Sequence[Vector] = (),
    ) -> None:
        length = decoder.size(search)
        if 2 * parameters.islands * parameters.population * length > MAX_KEYS:
            raise InputError(
                f"individuals of {length} keys would take more than {MAX_KEYS >> 27} GiB;"
                " lower solver.population or solver.islands"
            )
        seed = int(search.rng.integers(2**63))
        self.islands = Islands(parameters, length, search.problem.maximize, seed)
        self.decodes = self.restarts = 0
        self._parameters = parameters
        self._rng = search.rng.spawn(1)[0]
        self._items = len(search.problem.labels(search.instance)) if advice else 0
        self._prior = checked_prior(advice.prior, self._items) if advice else None
        self._redraw = advice.redraw if advice else None
        self._evaluation = evaluation_for(search, decoder)
        self._start_populations([*starts, np.full(length, 0.5)] if parameters.seed else starts)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._evaluation.pool.shutdown()

    @property
    def objective(self) -> float | None:
        """The best fitness of all generations so far, or None if no keys have given a solution."""
        best_cost = self._evaluation.best_cost
        return None if best_cost == math.inf else self._evaluation.sign * best_cost

    def step(self) -> None:
        """Makes one generation. The first call evaluates the initial population."""
        islands, parameters = self.islands, self._parameters
        if not self._evaluation.evaluate(islands, self._prior):
            return
        self.decodes += islands.pending
        lowest = islands.select()
        self._age += 1
        if lowest < self._lowest:
            self._lowest, self._last_gain = lowest, self._age
        if parameters.islands > 1 and parameters.exchange and self._age % parameters.exchange == 0:
            islands.exchange(parameters.migrants)
        if self._redraw:
            self._prior = checked_prior(self._redraw(self._rng), self._items)
        if 0 < parameters.restart <= self._age - self._last_gain:
            self.restarts += 1
            self._start_populations(())
        else:
            islands.start_generation()

    def _start_populations(self, starts: Sequence[Vector]) -> None:
        self.islands.start_populations(starts)
        self._age = self._last_gain = 0
        self._lowest = math.inf
