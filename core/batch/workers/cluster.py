"""The workers of a Dask cluster."""

import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import partial
from typing import Any

from heurion.batch.workers.base import PackedCall, SchedulerLost, Value, Workers
from heurion.batch.workers.local import LocalPool
from heurion.errors import HeurionError, InputError, require
from heurion.io.files import Source

CONNECT_SECONDS = 10

_this_thread = threading.local()


class Cluster(Workers):
    """If a worker dies, the scheduler gives its call to another, so each has one outcome."""

    def __init__(self, address: str, jobs: int | None, plugins: tuple[Source, ...]) -> None:
        distributed = require("distributed", "dask")
        self._plugins = plugins
        self._most = jobs
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except ValueError as error:
            raise InputError(f"{address!r} is not a scheduler's address: {error}") from None
        except OSError:
            raise HeurionError(f"no Dask scheduler answers at {address}") from None
        # Without pure=False, Dask would merge calls that have equal arguments.
        self._executor = self._client.get_executor(pure=False)

    @property
    def cores(self) -> int:
        """Asked anew each time, since a batch system starts and ends workers as it pleases."""
        with self._connection():
            return max(1, sum(self._client.nthreads().values()))

    @property
    def jobs(self) -> int:
        return self._most or self.cores

    def submit(self, fn: Callable[..., Value], /, *args: Any, **kwargs: Any) -> Future[Value]:
        packed = PackedCall.pack(self._plugins, partial(fn, *args, **kwargs))
        with self._connection(), warnings.catch_warnings():
            # The instance is meant to travel with its call.
            warnings.filterwarnings("ignore", "Sending large graph")
            future: Future[Value] = self._executor.submit(_supervise, packed)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Once the client has gone, the scheduler cancels whatever is unfinished."""
        try:
            if wait and not cancel_futures:
                self._executor.shutdown()
        finally:
            self._client.close()

    @contextmanager
    def _connection(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise ConnectionError
            yield
        except OSError:
            raise SchedulerLost from None


def _supervise(packed: PackedCall) -> Any:
    """Runs in a Dask worker, which cannot stop a thread: so a process of ours makes the call."""
    distributed = require("distributed", "dask")
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    packed.import_plugins()  # the outcome may hold one of their classes
    if not hasattr(_this_thread, "pool"):
        _this_thread.pool = LocalPool(1)
    future = _this_thread.pool.submit(packed.run)
    while not wait([future], 0.2).done:
        if task.state == "cancelled" or worker.status.name in ("closing", "closed"):
            vars(_this_thread).pop("pool").shutdown(wait=False)
            raise distributed.Reschedule  # in case anyone still wants the outcome
    return future.result()
