"""The contract of an advisor."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.contracts.learning import Features
from heurion.contracts.plugin import Plugin
from heurion.contracts.problem import Problem
from heurion.rules import Rule

if TYPE_CHECKING:
    from heurion.contracts.search import Search
    from heurion.llm import Client


@attrs.frozen(eq=False)
class Advice:
    """A prior over an instance's items. It must be picklable, to reach workers."""

    prior: NDArray[np.float64]
    """One number an item, none of them negative. Higher is more promising."""
    record: Mapping[str, Any] = attrs.field(factory=dict)
    """How the prior came about, as JSON data for the result file."""
    redraw: Callable[[np.random.Generator], NDArray[np.float64]] | None = None
    """Gives a new prior for each generation."""
    features: Features = attrs.field(factory=dict, kw_only=True)
    """The columns that the prior came from, for the report's pictures."""


@attrs.frozen(eq=False)
class Consultation:
    """All that an advisor is handed."""

    problem: Problem[Any, Any]
    instance: Any
    rng: np.random.Generator
    rules: Mapping[str, Rule]
    solve: Callable[[Any, Advice | None, int], "Search"]
    """Runs the pipeline's solver on (instance, advice, iterations), for examples and tuning."""
    client: "Client | None"
    """The pipeline's model, for an advisor that declares `uses_model`."""
    seconds: float
    """The time limit that the advisor shares with the search. Infinite if there is none."""


class LLMAdvisor(Plugin):
    """Turns an instance's per-item features into a prior. Knows no particular problem."""

    uses_model: ClassVar[bool] = False
    """Such advice is asked for once an instance, and shared across seeds."""
    offline: ClassVar[bool] = False
    """Whether it trains or tunes, which like the wait for a model is outside the time limit."""
    uses_score: ClassVar[bool] = False
    """Whether it applies the rule in the problem's `ScoreSlot`."""

    @abstractmethod
    def advise(self, consultation: Consultation) -> Advice: ...
