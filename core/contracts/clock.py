"""The time that counts against a run's limit."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class Clock:
    def __init__(self, spent: float = 0.0) -> None:
        self._began = perf_counter() - spent

    @property
    def elapsed(self) -> float:
        return perf_counter() - self._began

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leaves out a stretch, such as the wait for a model."""
        elapsed = self.elapsed
        try:
            yield
        finally:
            self._began = perf_counter() - elapsed
