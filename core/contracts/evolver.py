"""The contract of an evolver."""

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar

from heurion.contracts.plugin import Plugin

if TYPE_CHECKING:
    from heurion.evolution.laboratory import Laboratory


class HeuristicEvolver(Plugin):
    """Evolves a rule for a slot. Knows no particular problem."""

    default: ClassVar[bool] = False
    """Whether a pipeline that names no evolver gets this one."""

    uses_model: ClassVar[bool] = True
    """Whether it calls `lab.ask`, and so needs an `[llm]`."""

    @abstractmethod
    def evolve(self, lab: "Laboratory") -> None:
        """Breeds candidates until `lab.done`, and ends each generation with `lab.record`.

        A run is resumed by calling this again, with stored replies and results. So it must depend
        on nothing but the laboratory, and draw its random numbers from `lab.rng`.
        """
