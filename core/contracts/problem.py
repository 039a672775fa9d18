"""The contract of a problem: read an instance, and check a solution."""

import inspect
import math
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from heurion.contracts.objective import Objective
from heurion.contracts.plugin import Plugin
from heurion.errors import InputError
from heurion.io.files import Source
from heurion.rules import Output, Slot

Instance = TypeVar("Instance")
Solution = TypeVar("Solution")

Features = Mapping[str, NDArray[np.float64]]
"""Named columns in [0, 1], with one entry an item (a node, a set)."""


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
        super().__init__(name, doc, inputs, (score,), folder, default)


class Match(IntEnum):
    """How surely an input belongs to a problem. The surest problem gets it."""

    NO = 0
    POSSIBLE = 1
    LIKELY = 2
    CERTAIN = 3


class Problem(Plugin, Generic[Instance, Solution]):
    """Only `read` and `check` are required. Each other method unlocks what its docstring names.

    Instances and solutions are the problem's own types, and must be picklable.
    """

    maximize: ClassVar[bool] = False
    item: ClassVar[str] = "item"
    """What prompts and messages call the things that have features: "node", "set"."""
    defaults: ClassVar[Mapping[str, Any]] = {}
    """The problem's own pipeline, by dotted key: `{"solver.name": "brkga"}`."""

    @abstractmethod
    def read(self, source: Source) -> Instance:
        """Parses a file. Raises `source.error(cause, line)` on bad input."""

    @abstractmethod
    def check(self, instance: Instance, solution: Solution) -> Objective:
        """Returns the objective: a number, a tuple of levels or an `Estimate`.

        Raises `InvalidSolution` with the broken constraints. It shares no logic with any search.
        """

    @classmethod
    def offers(cls, method: str) -> bool:
        """Whether the problem has its own version of an optional method."""
        return getattr(cls, method) is not getattr(Problem, method)

    # Finding the instance

    @classmethod
    def recognize(cls, given: Source | object) -> Match:
        """Lets users leave out `--problem`, for a file or for a Python object."""
        return Match.NO

    @classmethod
    def builtin(cls, name: str) -> Source | None:
        """The instance that a name such as `ta01` stands for."""
        return None

    @classmethod
    def template(cls) -> bytes | None:
        """Returns a filled-in workbook for `heurion template`, if the problem has one."""
        return None

    def adopt(self, given: Any) -> Instance:
        """Turns an object passed to `heurion.solve`, such as a graph, into an instance."""
        return given  # type: ignore[no-any-return]

    def summarize(self, instance: Instance) -> str:
        """One line on what was read, for the user to compare with what they meant."""
        return ""

    def bound(self, instance: Instance) -> Objective | None:
        """Returns a value that no solution beats. The search ends when it gets there.

        It may have fewer levels than the objective. A later level need only hold for solutions
        that are optimal in the earlier ones.
        """
        return None

    def prepare(self, instance: Instance) -> None:
        """Does work that the time limit leaves out, such as compiling. Each run calls it first."""

    def gap_scale(self, instance: Instance) -> float:
        """Returns the least value that a gap is divided by, in the user's units.

        Where the objective can be near zero, as tardiness can, it keeps percentages meaningful.
        """
        return 0

    def measures(self, instance: Instance, solution: Solution) -> Mapping[str, float]:
        """Returns named measures of a valid solution in the user's units, for `objectives`."""
        return {}

    def remarks(self, instance: Instance, solution: Solution) -> Mapping[str, str]:
        """Returns lines that `heurion solve` and `heurion check` print, by their short labels."""
        return {}

    # Solutions in files

    def display(self, instance: Instance, objective: float) -> float:
        """A value in the user's units, for a problem that computes in whole ticks."""
        return objective

    def dump(self, instance: Instance, solution: Solution) -> Any:
        """The solution as the JSON data of a result file."""
        return solution

    def load(self, instance: Instance, data: Any) -> Solution:
        """The inverse of `dump`, on untrusted data. Raises `InvalidSolution`.

        `data` is a `Source` when `heurion check` is given a file that `exporter` wrote.
        """
        return data  # type: ignore[no-any-return]

    def start_needed_by(self) -> str | None:
        """The option, if one is set, that means nothing without `--start`."""
        return None

    def resume(self, instance: Instance, earlier: Source | Any) -> tuple[Instance, Solution]:
        """What `--start` makes of a result's solution data, or of a file in another format."""
        if isinstance(earlier, Source):
            raise earlier.error("this is not a result file")
        return instance, self.load(instance, earlier)

    def exporter(self, path: Path) -> Callable[[Instance, Solution], str | bytes] | None:
        """What renders a solution for this `--out` file, or None for a result file in JSON."""
        return None

    def plotter(self, path: Path) -> Callable[[Instance, Solution], str | bytes] | None:
        """Returns the function that renders this `--plot` file, or None to have `chart` drawn."""
        return None

    def chart(self, instance: Instance, solution: Solution) -> dict[str, Any]:
        """A Vega-Lite specification, for `--plot`."""
        raise InputError(f"{self.name} has no chart")

    def attributes(self, instance: Instance, solution: Solution) -> NDArray[np.integer[Any]]:
        """Whole numbers for a solution's parts, such as its items or arcs.

        In a report's search trajectory network, solutions that share most of them count as close.
        """
        has_items = self.offers("features")
        return self.selected(instance, solution) if has_items else np.empty(0, np.intp)

    # For advisors and evolvers

    def describe(self) -> str:
        """The problem in words, for a prompt."""
        return inspect.cleandoc(type(self).__doc__ or self.name)

    def features(self, instance: Instance) -> Features:
        """What advisors know about each item."""
        raise InputError(f"{self.name} has no per-item features, so it takes no advisor")

    def features_within(self, instance: Instance, seconds: float) -> Features:
        """Estimates of costly features, which leave most of this time limit to the search.

        Count work and do not read the clock: a prompt that shows them must repeat.
        """
        return self.features(instance)

    @property
    def score_slot(self) -> ScoreSlot | None:
        return next((slot for slot in self.slots if isinstance(slot, ScoreSlot)), None)

    def score_inputs(
        self, instance: Instance, seconds: float = math.inf
    ) -> Mapping[str, NDArray[np.float64]]:
        """The inputs of that slot, where they are more than the features. Only those that the rule
        reads are looked up."""
        return self.features_within(instance, seconds)

    def labels(self, instance: Instance) -> Sequence[object]:
        """What files call each item. Override it also where features are costly to compute."""
        return range(len(next(iter(self.features(instance).values()))))

    def selected(self, instance: Instance, solution: Solution) -> NDArray[np.intp]:
        """The items that a solution picks, as rows of the features, for a solved example."""
        return np.asarray(solution, dtype=np.intp)

    def generate(self, rng: np.random.Generator) -> Instance:
        """A random instance, for solved examples and for evolving rules."""
        raise InputError(f"{self.name} cannot generate instances")

    def example(self, rng: np.random.Generator) -> Instance:
        """The instance of about 100 items that a prompt shows with its solution."""
        return self.generate(rng)
