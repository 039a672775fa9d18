"""The contract of a problem: read an instance, and check a solution."""

from abc import abstractmethod
from collections.abc import Mapping
from inspect import getattr_static
from typing import Any, ClassVar

from heurion.contracts.capabilities import Inputs, Instance, Presentation, Solution, SolutionFiles
from heurion.contracts.learning import Items, Training
from heurion.contracts.objective import Objective
from heurion.io import Source


class Problem(
    SolutionFiles[Instance, Solution],
    Presentation[Instance, Solution],
    Items[Instance, Solution],
    Inputs[Instance],
    Training[Instance],
):
    """Reads instances and checks solutions. Only `read` and `check` are required.

    Each base class is a further capability, with methods to override. Instances and solutions are
    the problem's own types, and must be picklable.
    """

    maximize: ClassVar[bool] = False
    """Whether higher is better, on every level of the objective."""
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

    def bound(self, instance: Instance) -> Objective | None:
        """Returns a value that no solution beats. The search ends when it gets there.

        It may have fewer levels than the objective. A later level need only hold for solutions
        that are optimal in the earlier ones.
        """
        return None

    def default_rules(self, instance: Instance) -> Mapping[str, str]:
        """Names the built-in rules that suit this instance, for slots that no setting fills."""
        return {}

    def prepare(self, instance: Instance) -> None:
        """Does work that the time limit leaves out, such as compiling. Each run calls it first."""

    @classmethod
    def offers(cls, method: str) -> bool:
        """Whether the problem has its own version of an optional method."""
        return getattr_static(cls, method) is not getattr_static(Problem, method)
