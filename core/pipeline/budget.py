"""The `[budget]` table."""

import os

import attrs

from heurion.contracts import option

DEFAULT_SECONDS = 10.0


def available_cores() -> int:
    """Returns the number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@attrs.frozen
class Budget:
    """What one run may spend. It ends at whichever limit comes first."""

    time: float | None = option(
        None, "Seconds to read, prepare and search: 10, or none if only iterations is set.", low=0
    )
    iterations: int | None = option(None, "Moves or generations; see each solver.", low=1)
    threads: int | None = option(None, "Defaults to the cores available.", low=1, high=1024)

    @property
    def cores(self) -> int:
        """The number of threads that the run uses."""
        return self.threads or available_cores()

    @property
    def seconds(self) -> float | None:
        """The time limit, or None if only iterations end the run."""
        return DEFAULT_SECONDS if self.time is None and self.iterations is None else self.time
