"""The capabilities of a problem that advisors and evolvers use. `Problem` inherits both."""

import inspect
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic

import numpy as np
from numpy.typing import NDArray

from heurion.contracts.capabilities import Instance, Solution
from heurion.contracts.plugin import Plugin
from heurion.errors import InputError
from heurion.rules import Output, Slot

Features = Mapping[str, NDArray[np.float64]]
"""Named columns of values from 0 to 1, with one entry for each item, such as a node or a set."""


class ScoreSlot(Slot):
    """A problem's slot for a rule over one item's features, whose value is the item's prior.

    Its inputs name and explain the features, also for the prompts of advisors. Its default rule
    applies only where an advisor that `uses_score` is chosen.
    """

    def __init__(
        self,
        name: str,
        doc: str,
        inputs: Mapping[str, str],
        folder: Path | None = None,
        default: str | None = None,
    ) -> None:
        score = Output("score", "how promising the item is; higher is better")
        super().__init__(name, doc, inputs, (score,), folder, default, "all items of the instance")


class Training(Plugin, Generic[Instance]):
    """Describes the problem to a model, and makes instances to learn from."""

    def describe(self) -> str:
        """Returns the problem in words, for a prompt. The default is the class's docstring."""
        return inspect.cleandoc(type(self).__doc__ or self.name)

    def generate(self, rng: np.random.Generator) -> Instance:
        """Returns a random instance, for solved examples and for evolving rules."""
        raise InputError(f"{self.name} cannot generate instances")

    def vary(self, instance: Instance, rng: np.random.Generator) -> Instance:
        """Returns a similar instance, so that a rule can be evolved on only a few files."""
        raise InputError(f"{self.name} cannot vary instances")

    def example(self, rng: np.random.Generator) -> Instance:
        """Returns the instance of about 100 items that a prompt shows with its solution."""
        return self.generate(rng)


class Items(Plugin, Generic[Instance, Solution]):
    """Describes the items that solutions are made of. Only `features` is needed for advisors."""

    item: ClassVar[str] = "item"
    """What prompts and messages call an item, such as "node" or "set"."""

    def features(self, instance: Instance) -> Features:
        """Returns what advisors know about each item."""
        raise InputError(f"{self.name} has no per-item features, so it takes no advisor")

    def features_within(self, instance: Instance, seconds: float) -> Features:
        """Returns the features, estimating costly ones to leave most of this time to the search.

        Count work and do not read the clock, since a prompt that shows them must repeat.
        """
        return self.features(instance)

    @property
    def score_slot(self) -> ScoreSlot | None:
        """The problem's slot for a rule that rates items, if it has one."""
        return next((slot for slot in self.slots if isinstance(slot, ScoreSlot)), None)

    def score_inputs(self, instance: Instance, seconds: float = math.inf) -> Features:
        """Returns the inputs of the score slot. Only those that the rule reads are looked up."""
        return self.features_within(instance, seconds)

    def labels(self, instance: Instance) -> Sequence[object]:
        """Returns each item's name in files. Override it also where features are costly."""
        return range(len(next(iter(self.features(instance).values()))))

    def selected(self, instance: Instance, solution: Solution) -> NDArray[np.intp]:
        """Returns the items that a solution picks, as rows of the features."""
        return np.asarray(solution, dtype=np.intp)

    def parts(self, instance: Instance, solution: Solution) -> NDArray[np.integer[Any]]:
        """Returns whole numbers that stand for a solution's parts, such as its items or arcs.

        In a report's search trajectory network, solutions that share most of them count as close.
        """
        has_items = type(self).features is not Items.features
        return self.selected(instance, solution) if has_items else np.empty(0, np.intp)
