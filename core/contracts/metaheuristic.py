"""The contract of a solver."""

from abc import abstractmethod
from typing import Any, ClassVar

from heurion.contracts.plugin import Plugin
from heurion.contracts.problem import Problem
from heurion.contracts.search import Search


class Metaheuristic(Plugin):
    """Searches within a budget, reporting each improvement."""

    problems: ClassVar[tuple[str, ...]] = ()
    """The problems that it solves; empty for any."""
    takes_advice: ClassVar[bool | None] = None
    """Whether it uses `search.advice`. A solver that does not refuses an advisor, which it would
    ignore. None means that it does if it `uses_decoder`."""
    uses_decoder: ClassVar[bool] = False
    """Whether the pipeline's `solver.decoder` applies."""

    def refusal(self, problem: Problem[Any, Any], instance: Any) -> str | None:
        """Says why it cannot solve this instance, before any time is spent, or returns None.

        The words complete "the solver 'x' cannot solve this: ...".
        """
        return None

    @abstractmethod
    def solve(self, search: Search) -> None:
        """Calls `search.offer` at least once, and returns soon after `search.done`.

        Kernels return to Python several times a second, so that Ctrl-C reaches them.
        """
