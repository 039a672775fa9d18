"""The time that counts against a run's limit."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class Clock:
    """Measures a run's time. `spent` is time that was used before the clock was made."""

    def __init__(self, spent: float = 0.0) -> None:
        self._began = perf_counter() - spent

    @property
    def elapsed(self) -> float:
        """The seconds that count so far."""
        return perf_counter() - self._began

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stops the clock within a `with` block, as while waiting for a model."""
        elapsed = self.elapsed
        try:
            yield
        finally:
            self._began = perf_counter() - elapsed
