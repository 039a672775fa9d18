"""What a problem can offer beyond reading and checking, in one class for each capability.

`Problem` inherits them all. Every method has a default, so a problem overrides only those it wants.
"""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, Generic, TypeVar

from heurion.contracts.plugin import Plugin
from heurion.errors import InputError
from heurion.io import Source

Instance = TypeVar("Instance")
Solution = TypeVar("Solution")


class Match(IntEnum):
    """How surely an input belongs to a problem. The surest problem gets it."""

    NO = 0
    POSSIBLE = 1
    LIKELY = 2
    CERTAIN = 3


class Inputs(Plugin, Generic[Instance]):
    """Further ways for users to give an instance."""

    @classmethod
    def recognize(cls, given: Source | object) -> Match | Mapping[str, Match]:
        """Says whether a file or a Python object is this problem's, so `--problem` is not needed.

        Problems that share their files can inherit one method that returns the matches by name.
        It is then called once for all of them.
        """
        return Match.NO

    def narrower(self, given: Source | object) -> Sequence[str]:
        """Names simpler problems that hold this input under these options, the simplest first.

        It is asked of a problem that `recognize` chose. The first that has all the options wins.
        """
        return ()

    @classmethod
    def builtin(cls, name: str) -> Source | None:
        """Returns the instance that a name such as `ta01` stands for, or None."""
        return None

    @classmethod
    def template(cls) -> bytes | None:
        """Returns a filled-in workbook for `heurion template`, if the problem has one."""
        return None

    def adopt(self, given: Any) -> Instance:
        """Turns an object passed to `heurion.solve`, such as a graph, into an instance."""
        return given  # type: ignore[no-any-return]


class SolutionFiles(Plugin, Generic[Instance, Solution]):
    """Writes solutions to files, and reads them back for `heurion check` and `--start`."""

    def dump(self, instance: Instance, solution: Solution) -> Any:
        """Returns the solution as JSON data, for a result file."""
        return solution

    def load(self, instance: Instance, data: Any) -> Solution:
        """Undoes `dump`, on untrusted data. Raises `InvalidSolution`.

        `data` is a `Source` when `heurion check` is given a file that `exporter` wrote.
        """
        return data  # type: ignore[no-any-return]

    def exporter(self, path: Path) -> Callable[[Instance, Solution], str | bytes] | None:
        """Returns the function that renders this `--out` file, or None for a result in JSON."""
        return None

    def resume(self, instance: Instance, earlier: Source | Any) -> tuple[Instance, Solution]:
        """Returns the instance to search and a starting solution, for `--start`.

        `earlier` is a result's solution data, or a file that `exporter` wrote.
        """
        if isinstance(earlier, Source):
            raise earlier.error("this is not a result file")
        return instance, self.load(instance, earlier)

    def keeps_start(self, instance: Instance) -> bool:
        """Tells whether the solution that `resume` gave with this instance needs no search."""
        return False

    def only_solution(self, instance: Instance) -> Solution | None:
        """Returns the solution if nothing is left to decide. No solver is called then."""
        return None

    def start_needed_by(self) -> str | None:
        """Returns the name of an option that is set but means nothing without `--start`."""
        return None


class Presentation(Plugin, Generic[Instance, Solution]):
    """What users see of an instance and a solution."""

    def summarize(self, instance: Instance) -> str:
        """Returns one line on what was read, for the user to compare with what they meant."""
        return ""

    def display(self, instance: Instance, objective: float) -> float:
        """Converts the objective's first level to the user's units, as from whole ticks."""
        return objective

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

    def chart(self, instance: Instance, solution: Solution) -> dict[str, Any]:
        """Returns a Vega-Lite specification, for `--plot`."""
        raise InputError(f"{self.name} has no chart")

    def plotter(self, path: Path) -> Callable[[Instance, Solution], str | bytes] | None:
        """Returns the function that renders this `--plot` file, or None to have `chart` drawn."""
        return None
