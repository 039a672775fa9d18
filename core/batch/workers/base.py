"""What both kinds of workers promise, and the form in which a call travels to them."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import Any, Self, TypeVar

import attrs
import cloudpickle

from heurion.errors import HeurionError
from heurion.io.files import Source
from heurion.pipeline.sources import import_source

Value = TypeVar("Value")


class WorkerDied(HeurionError):
    """The process that ran a call ended, as after a segmentation fault. Other calls go on."""


class SchedulerLost(HeurionError):
    def __init__(self) -> None:
        super().__init__("lost the Dask scheduler; the same command resumes")


class Workers(Executor, ABC):
    """An executor whose calls carry all that they need, so that workers read no shared file.

    Leaving a `with` block by an exception, such as Ctrl-C, abandons the unfinished calls at once.
    """

    @property
    @abstractmethod
    def jobs(self) -> int:
        """How many calls to keep running at once."""

    @property
    @abstractmethod
    def cores(self) -> int:
        """How many threads those calls may use in all."""

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.shutdown(wait=kind is None, cancel_futures=kind is not None)


def finished(futures: Iterable[Future[Value]]) -> set[Future[Value]]:
    """Those that are done, after waiting for the first. The wait ends within a second, since
    a cluster may have grown meanwhile, and Windows interrupts no endless wait."""
    done = wait(futures, 1, FIRST_COMPLETED).done
    if any(future.cancelled() for future in done):
        raise SchedulerLost
    return done


@attrs.frozen
class Parcel:
    """A call, pickled apart from the plugin files that must be imported before it is unpickled."""

    plugins: tuple[Source, ...]
    call: bytes = attrs.field(repr=False)

    @classmethod
    def pack(cls, plugins: tuple[Source, ...], call: Callable[[], object]) -> Self:
        # cloudpickle also carries classes from a script or a notebook, which no worker can import.
        return cls(plugins, cloudpickle.dumps(call))

    def import_plugins(self) -> None:
        for plugin in self.plugins:
            import_source(plugin)

    def run(self) -> Any:
        self.import_plugins()
        return pickle.loads(self.call)()
