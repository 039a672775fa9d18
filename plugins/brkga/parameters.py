"""The options of a BRKGA."""

from typing import Literal

import attrs
import numpy as np

from heurion.contracts import Vector, option
from heurion.plugins.brkga._islands import MAX_PARENTS


@attrs.frozen(slots=False)
class Parameters:
    """The sizes and rates of a BRKGA. The paper's symbols are in parentheses."""

    population: int = option(30, "Individuals on each island (p_size).", low=3, high=10_000)
    elite: float = option(0.15, "The share that survives a generation (p_e).", low=0, high=1)
    mutants: float = option(0.2, "The share that is drawn anew (p_m).", low=0, high=1)
    inheritance: float = option(
        0.7,
        "The chance that a key comes from the elite parent (prob_elite). With more parents, it is"
        " the chance of each against the next fittest.",
        low=0.5,
        high=1,
    )
    seed: Literal[0, 1] = option(1, "1 starts with one individual whose keys are all 0.5.")
    distinct: bool = option(
        False,
        "A newcomer replaces an elite member of equal objective, so that clones cannot take over.",
    )
    parents: int = option(2, "Parents of each child.", low=2, high=int(MAX_PARENTS))
    elite_parents: int = option(1, "How many of them come from the elite.", low=1)
    islands: int = option(1, "Populations that evolve side by side.", low=1, high=1024)
    exchange: int = option(100, "Generations between migrations; 0 for none.", low=0)
    migrants: int = option(
        1, "Elite individuals that each island sends to the next.", low=1, high=10_000
    )
    restart: int = option(
        0, "Generations without a gain after which all islands start anew; 0 for never.", low=0
    )

    def __attrs_post_init__(self) -> None:
        others = self.population - self.elite_count
        if self.mutant_count >= others:
            raise ValueError("elite and mutants leave no room in the population for children")
        if self.elite_parents > min(self.parents, self.elite_count):
            raise ValueError(
                f"elite_parents exceeds the {self.parents} parents"
                f" or the elite of {self.elite_count}"
            )
        if self.parents - self.elite_parents > others:
            raise ValueError(f"parents needs more than the {others} individuals outside the elite")
        if self.migrants > (most := min(self.elite_count, others)):
            raise ValueError(f"migrants must be at most {most} with this population and elite")

    @property
    def elite_count(self) -> int:
        """The number of individuals on each island that survive a generation."""
        return self._count(self.elite)

    @property
    def mutant_count(self) -> int:
        """The number of individuals on each island that are drawn anew in each generation."""
        return self._count(self.mutants)

    @property
    def shares(self) -> Vector:
        """Each parent's chance to pass on a key, fittest first (after Andrade et al. 2021)."""
        weights = [(1 / self.inheritance - 1) ** rank for rank in range(self.parents)]
        return np.divide(weights, sum(weights), dtype=np.float64)

    def _count(self, share: float) -> int:
        return max(int(share * self.population + 1e-9), 1)  # 0.29 * 100 is just below 29
