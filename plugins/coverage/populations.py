"""BRKGA on a `Cover`. With advice there are two, one of which ignores it."""

from contextlib import ExitStack

import attrs
import numpy as np

from heurion.contracts import CompiledDecoder
from heurion.contracts.search import Search
from heurion.plugins.brkga.generations import Generations
from heurion.plugins.brkga.parameters import Parameters
from heurion.plugins.coverage._marginal import UNPICKED_KEY, Marginal
from heurion.plugins.coverage.cover import Cover, Duals
from heurion.plugins.coverage.incumbent import Incumbent
from heurion.plugins.coverage.proof import Proof

FIRST_EFFORT, MOST_EFFORT = 100_000, 3_000_000
"""The swap search of one decode, in entries read. It grows with each generation."""
GROWTH = 1.2
TRAILING_TURN = 8
"""Advised search that has not found the best solution gets one generation in this many."""


@attrs.frozen(eq=False)
class MarginalDecoder(CompiledDecoder):
    """Picks by marginal coverage * key * prior, improves by swaps, and writes the keys back."""

    name = "marginal"
    problems = ("kddsp",)

    cover: Cover
    duals: Duals
    rng: np.random.Generator
    kernels: list[Marginal] = attrs.field(factory=list)

    def size(self, search: Search) -> int:
        """Returns the number of columns."""
        return len(self.cover.nodes)

    def kernel(self, search: Search) -> Marginal:
        """Returns the state of one thread."""
        seed = int(self.rng.integers(2**63))
        self.kernels.append(kernel := Marginal(search.instance, self.cover, self.duals, seed))
        kernel.effort = FIRST_EFFORT
        return kernel


class Populations(ExitStack):
    """One or two populations on a proof's root. Use it in a `with`, which ends their threads."""

    def __init__(
        self, parameters: Parameters, search: Search, proof: Proof, incumbent: Incumbent
    ) -> None:
        super().__init__()
        self._incumbent = incumbent
        self._decoder = MarginalDecoder(proof.root, proof.duals, search.rng.spawn(1)[0])
        self._steps, self._effort = 0, FIRST_EFFORT
        start = np.where(np.isin(proof.root.nodes, search.solution), 1, UNPICKED_KEY)
        self._sides = {"unadvised": Generations(parameters, search, self._decoder, None, [start])}
        if search.advice:
            self._sides["advised"] = Generations(parameters, search, self._decoder, search.advice)
        for generations in self._sides.values():
            self.enter_context(generations)

    @property
    def records(self) -> dict[str, float]:
        """The best value of each population that has decoded anything."""
        return {side: one.objective for side, one in self._sides.items() if one.objective}

    def step(self) -> int:
        """Makes a generation, and returns the work that it took."""
        decoder, incumbent, work = self._decoder, self._incumbent, 0
        for side, generations in self._sides.items():
            trails = side == "advised" and incumbent.found_by != side
            if trails and self._steps % TRAILING_TURN:
                continue
            decodes = generations.decodes
            generations.step()
            incumbent.credit(side)
            work += (generations.decodes - decodes) * (self._effort + decoder.cover.size)
        self._steps += 1
        self._effort = min(int(self._effort * GROWTH), MOST_EFFORT)
        for kernel in decoder.kernels:
            kernel.effort = self._effort
            incumbent.consider(kernel.overrated_value, kernel.overrated(), "unadvised")
        return work
