"""The contract of an advisor."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, ClassVar

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.contracts.learning import Features
from heurion.contracts.plugin import Plugin
from heurion.contracts.problem import Problem
from heurion.errors import HeurionError
from heurion.rules import Rule

if TYPE_CHECKING:
    from heurion.contracts.search import Search
    from heurion.llm import Client


@attrs.frozen(eq=False)
class Advice:
    """A prior over an instance's items. It must be picklable, to reach workers."""

    prior: NDArray[np.float64]
    """One number per item, none of them negative. Higher is more promising."""
    record: Mapping[str, Any] = attrs.field(factory=dict)
    """How the prior came about, as JSON data for the result file."""
    redraw: Callable[[np.random.Generator], NDArray[np.float64]] | None = None
    """If set, it is called for a new prior in each generation."""
    features: Features = attrs.field(factory=dict, kw_only=True)
    """The columns that the prior came from, for the report's pictures."""


@attrs.frozen(eq=False)
class Consultation:
    """The inputs of an advisor: the instance, and the means to solve it and to ask a model."""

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
    untimed: Callable[[], AbstractContextManager[None]] = nullcontext
    """Opens a `with` block that the time limit leaves out."""


class LLMAdvisor(Plugin):
    """Turns an instance's per-item features into a prior. Knows no particular problem."""

    uses_model: ClassVar[bool] = False
    """Whether it asks a model. All seeds of an instance then share one piece of advice."""
    offline: ClassVar[bool] = False
    """Whether it trains or tunes. Like the wait for a model, that is outside the time limit."""
    uses_score: ClassVar[bool] = False
    """Whether it applies the rule in the problem's `ScoreSlot`."""

    @abstractmethod
    def advise(self, consultation: Consultation) -> Advice:
        """Returns the advice for the consultation's instance."""


def checked_prior(prior: NDArray[np.float64], items: int) -> NDArray[np.float64]:
    """Returns a prior in the form that compiled decoders read unchecked, or raises an error."""
    prior = np.ascontiguousarray(prior, dtype=float)
    if prior.shape != (items,) or not 0 <= prior.min(initial=0) <= prior.max(initial=0) < np.inf:
        raise HeurionError(f"a prior must be {items} finite numbers, none of them negative")
    return prior
