"""What both kinds of workers promise, and the form in which a call travels to them."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import Any, Self, TypeVar

import attrs
import cloudpickle

from heurion.errors import HeurionError
from heurion.io.files import Source
from heurion.pipeline.sources import import_source

Value = TypeVar("Value")
Call = TypeVar("Call", bound=Callable[[], object])


class WorkerDied(HeurionError):
    """The process that ran a call ended, as after a segmentation fault. Other calls go on."""


class SchedulerLost(HeurionError):
    """The connection to the Dask scheduler ended."""

    def __init__(self) -> None:
        super().__init__("lost the Dask scheduler; the same command resumes")


class Workers(Executor, ABC):
    """An executor whose calls carry all that they need, so that workers read no shared file.

    Leaving a `with` block by an exception, such as Ctrl-C, abandons the unfinished calls at once.
    """

    @property
    @abstractmethod
    def jobs(self) -> int:
        """How many calls may run at once."""

    @property
    @abstractmethod
    def cores(self) -> int:
        """How many threads those calls may use in all."""

    def run_all(
        self, calls: Iterable[Call], threads: Callable[[Call], int] = lambda call: 1
    ) -> Iterator[tuple[Call, Future[Any]]]:
        """Starts the calls in order, within `jobs` and `cores`, and yields each when it is done.

        `threads` says how many threads a call uses.
        """
        running: dict[Future[Any], Call] = {}

        def has_room(call: Call) -> bool:
            needed = sum(map(threads, [call, *running.values()]))
            return not running or (len(running) < self.jobs and needed <= self.cores)

        def collect() -> Iterator[tuple[Call, Future[Any]]]:
            # The wait is short, since a cluster may grow, and Windows interrupts no endless wait.
            for future in wait(running, 1, FIRST_COMPLETED).done:
                if future.cancelled():
                    raise SchedulerLost
                yield running.pop(future), future

        for call in calls:
            while not has_room(call):
                yield from collect()
            running[self.submit(call)] = call
        while running:
            yield from collect()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.shutdown(wait=kind is None, cancel_futures=kind is not None)


@attrs.frozen
class PackedCall:
    """A call, pickled apart from the plugin files that must be imported before it is unpickled."""

    plugins: tuple[Source, ...]
    call: bytes = attrs.field(repr=False)

    @classmethod
    def pack(cls, plugins: tuple[Source, ...], call: Callable[[], object]) -> Self:
        """Pickles a call that may need these plugin files."""
        # cloudpickle also carries classes from a script or a notebook, which no worker can import.
        return cls(plugins, cloudpickle.dumps(call))

    def import_plugins(self) -> None:
        """Imports the plugin files into this process."""
        for plugin in self.plugins:
            import_source(plugin)

    def run(self) -> Any:
        """Unpickles the call and returns its value."""
        self.import_plugins()
        return pickle.loads(self.call)()
