"""How a caller follows an experiment."""

import warnings

from heurion.batch.records import Failure, Run


class Watcher:
    """Is told how an experiment goes. This base class only warns of runs that do not finish."""

    def begin(self, total: int, pending: int) -> None:
        """Called once, with the number of all runs and of those that the folder still lacks."""

    def remark(self, text: str) -> None:
        """Called with a line about the experiment's progress."""

    def waiting(self, instructions: str) -> None:
        """Called for each run that is left for later, since it waits for a manual reply."""
        warnings.warn(instructions, stacklevel=2)

    def finished(self, outcome: Run | Failure) -> None:
        """Called with each run as soon as it is stored."""
        if isinstance(outcome, Failure):
            warnings.warn(f"{outcome.label} failed: {outcome.error}", stacklevel=2)
