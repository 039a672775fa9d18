"""The evolvers and their options. Their algorithms are imported on use, to keep start-up short."""

from typing import TYPE_CHECKING, Literal

import attrs

from heurion import HeuristicEvolver, option

if TYPE_CHECKING:
    from heurion.evolution import Laboratory


@attrs.frozen
class _Repairing(HeuristicEvolver):
    repairs: int = option(1, "How often an invalid rule goes back with its error.", low=0, high=10)


@attrs.frozen
class VeEvo(_Repairing):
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

    def evolve(self, lab: "Laboratory") -> None:
        """Breeds by the steps in `veevo.py`."""
        from heurion.plugins.evolvers.veevo import Breeder

        Breeder(self, lab).run()


@attrs.frozen
class EoH(_Repairing):
    """Evolves rules together with their ideas, by five kinds of prompt.

    This is Evolution of Heuristics (Liu et al., ICML 2024), with prompts in our own words.
    """

    name = "eoh"

    population: int = option(5, "A generation has five children per member.", low=1, high=1000)
    parents: int = option(2, "How many rules the two exploring prompts show.", low=1, high=10)

    def evolve(self, lab: "Laboratory") -> None:
        """Breeds by the strategies in `eoh.py`."""
        from heurion.plugins.evolvers import eoh

        eoh.evolve(self, lab)


@attrs.frozen
class Sampling(_Repairing):
    """Takes the best of independent replies to one prompt: the control for evolving at all."""

    name = "sampling"

    batch: int = option(10, "How many replies are asked for at once.", low=1, high=1000)

    def evolve(self, lab: "Laboratory") -> None:
        """Asks the first prompt again and again, a batch at a time."""
        from heurion.plugins.evolvers.offspring import Order, breed
        from heurion.plugins.evolvers.prompts import Prompts

        orders = [Order(Prompts(lab).initialization([]))] * self.batch
        while not lab.done:
            breed(lab, orders, self.repairs)
            lab.record(lab.history.ranking[: self.batch])


@attrs.frozen
class Mutation(HeuristicEvolver):
    """Changes the rule's syntax tree at random: the control for using a model at all."""

    name = "mutation"
    uses_model = False

    population: int = option(10, "Also the children in a generation.", low=1, high=1000)

    def evolve(self, lab: "Laboratory") -> None:
        """Breeds by the random changes in `mutation.py`."""
        from heurion.plugins.evolvers import mutation

        mutation.evolve(self, lab)
