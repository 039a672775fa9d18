"""What both kinds of workers promise, and the form in which a call travels to them."""

import pickle
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import Any, Self, TypeVar

import attrs
import cloudpickle

from heurion.errors import HeurionError
from heurion.io import Source
from heurion.pipeline.sources import import_source

Value = TypeVar("Value")
Call = TypeVar("Call", bound=Callable[[], object])

ANY_MACHINE = ""


class WorkerDied(HeurionError):
    """The process that ran a call ended, as after a segmentation fault. Other calls go on."""


class SchedulerLost(HeurionError):
    """The connection to the Dask scheduler ended."""

    def __init__(self) -> None:
        super().__init__("lost the Dask scheduler; the same command resumes")


class Workers(ABC):
    """Makes calls that carry all that they need, so that workers read no shared file.

    Leaving a `with` block, as by Ctrl-C, abandons any unfinished calls at once.
    """

    max_jobs: int | None = None
    """The user's limit on the calls that run at once."""

    @property
    def jobs(self) -> int:
        """How many calls may run at once."""
        return self.max_jobs or sum(self.machines().values())

    @abstractmethod
    def machines(self) -> dict[str, int]:
        """Returns the number of threads of each machine that takes calls now, by its address."""

    @abstractmethod
    def submit(self, call: Callable[[], Value], machine: str = ANY_MACHINE) -> Future[Value]:
        """Starts a call on one of the `machines`."""

    @abstractmethod
    def close(self) -> None:
        """Ends the workers, with any calls that are unfinished."""

    def run_all(
        self, calls: Iterable[Call], threads: Callable[[Call], int] = lambda call: 1
    ) -> Iterator[tuple[Call, Future[Any]]]:
        """Starts the calls in order, and yields each with its future when it is done.

        A call waits for a machine with as many free threads as `threads` says that it uses. If its
        machine goes away, it starts again on another.
        """
        fresh = iter(calls)
        waiting = deque(islice(fresh, 1))
        running: dict[Future[Any], tuple[Call, str]] = {}
        while waiting or running:
            machines, jobs = self.machines(), self.jobs
            free = dict(machines)
            for future, (call, machine) in list(running.items()):
                if machine in free:
                    free[machine] -= threads(call)
                elif future.cancel():
                    waiting.appendleft(running.pop(future)[0])
            while waiting and len(running) < jobs:
                machine, needed = max(free, key=free.__getitem__), threads(waiting[0])
                # A call that is too large for any machine gets one to itself.
                fits = free[machine] >= min(needed, max(machines.values()))
                if running and not (fits and needed <= sum(free.values())):
                    break
                free[machine] -= needed
                call = waiting.popleft()
                running[self.submit(call, machine)] = call, machine
                waiting.extend(islice(fresh, 0 if waiting else 1))
            # The wait is short, since a cluster may change, and Windows interrupts no endless wait.
            for future in wait(running, 1, FIRST_COMPLETED).done:
                if future.cancelled():
                    raise SchedulerLost
                yield running.pop(future)[0], future

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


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
