"""The loop of Algorithm 1, a generation at a time, with migration and restarts."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from heurion.contracts import Advice, Decoder
from heurion.contracts.decoder import Vector
from heurion.contracts.search import Search
from heurion.errors import HeurionError, InputError
from heurion.plugins.brkga._islands import Islands
from heurion.plugins.brkga.decoding import decoding_for
from heurion.plugins.brkga.parameters import Parameters

MAX_KEYS = 2**30


def empty_islands(parameters: Parameters, length: int, maximize: bool, seed: int) -> Islands:
    return Islands(
        count=parameters.islands,
        length=length,
        size=parameters.population,
        elite=parameters.elite_count,
        mutants=parameters.mutant_count,
        elite_parents=parameters.elite_parents,
        shares=parameters.shares,
        distinct=parameters.distinct,
        maximize=maximize,
        seed=seed,
    )


class Generations:
    """One BRKGA at work on a search. Other solvers can run several, between steps of their own.

    `starts` are keys for the first population. Use it in a `with`, which ends its threads.
    """

    _age: int
    _last_gain: int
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
        self.islands = empty_islands(parameters, length, search.problem.maximize, seed)
        self.decodes = self.restarts = 0
        self._parameters = parameters
        self._rng = search.rng.spawn(1)[0]
        self._items = len(search.problem.labels(search.instance)) if advice else 0
        self._prior = vetted(advice.prior, self._items) if advice else None
        self._redraw = advice.redraw if advice else None
        self._decoding = decoding_for(search, decoder)
        self._found([*starts, np.full(length, 0.5)] if parameters.seed else starts)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._decoding.close()

    @property
    def objective(self) -> float | None:
        """The best of all generations so far."""
        record = self._decoding.record
        return None if record == math.inf else self._decoding.sign * record

    def step(self) -> None:
        """Makes one generation, of which the first is the initial population."""
        islands, parameters = self.islands, self._parameters
        if not self._decoding.evaluate(islands, self._prior):
            return
        self.decodes += islands.pending
        lowest = islands.select()
        self._age += 1
        if lowest < self._lowest:
            self._lowest, self._last_gain = lowest, self._age
        if parameters.islands > 1 and parameters.exchange and self._age % parameters.exchange == 0:
            islands.exchange(parameters.migrants)
        if self._redraw:
            self._prior = vetted(self._redraw(self._rng), self._items)
        if 0 < parameters.restart <= self._age - self._last_gain:
            self.restarts += 1
            self._found(())
        else:
            islands.renew()

    def _found(self, starts: Sequence[Vector]) -> None:
        self.islands.found(starts)
        self._age = self._last_gain = 0
        self._lowest = math.inf


def vetted(prior: Vector, items: int) -> Vector:
    """A compiled decoder reads the prior unchecked."""
    prior = np.ascontiguousarray(prior, dtype=float)
    if prior.shape != (items,) or not 0 <= prior.min(initial=0) <= prior.max(initial=0) < math.inf:
        raise HeurionError(f"a prior must be {items} finite numbers, none of them negative")
    return prior
