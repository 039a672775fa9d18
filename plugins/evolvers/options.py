"""The evolvers and their options. Their algorithms are imported on use, to keep start-up short."""

from typing import TYPE_CHECKING, Literal

import attrs

from heurion import HeuristicEvolver, option

if TYPE_CHECKING:
    from heurion.evolution import Laboratory


@attrs.frozen
class VeEvo(HeuristicEvolver):
    """Evolves rules with a model's suggestions, each tried out before it is trusted.

    This is section 3.3 of the NS4S paper. Its ablations are the other values of `method`:
    "unverified" skips the verification, and "reevo" also reflects on pairs instead of single rules.
    """

    name = "veevo"
    default = True

    method: Literal["veevo", "unverified", "reevo"] = option("veevo", "VeEvo or an ablation.")
    population: int = option(10, "Also the crossovers in a generation.", low=2, high=1000)
    initial: int | None = option(
        None, "First samples: the population, or three times that for ReEvo.", low=1, high=3000
    )
    mutation_rate: float = option(0.5, "Mutants of the best, for each crossover.", low=0, high=10)
    repairs: int = option(1, "How often an invalid rule goes back with its error.", low=0, high=10)

    def evolve(self, lab: "Laboratory") -> None:
        from heurion.plugins.evolvers.veevo import Breeder

        Breeder(self, lab).run()
