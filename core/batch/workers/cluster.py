"""The workers of a Dask cluster."""

import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any

from heurion.batch.workers.base import ANY_MACHINE, PackedCall, SchedulerLost, Value, Workers
from heurion.batch.workers.local import LocalPool
from heurion.errors import HeurionError, InputError, require
from heurion.io import Source

CONNECT_SECONDS = 10
TLS_SETTINGS = (
    "DASK_DISTRIBUTED__COMM__TLS__CA_FILE, DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and"
    " DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY"
)

_this_thread = threading.local()


class Cluster(Workers):
    """Chooses each call's worker itself, since Dask takes every task to need only one thread."""

    def __init__(self, address: str, jobs: int | None, plugins: tuple[Source, ...]) -> None:
        self._plugins = plugins
        self.max_jobs = jobs
        self._client = _connect(address)

    def machines(self) -> dict[str, int]:
        """Asks anew each time, since a batch system starts and ends workers as it pleases.

        An empty cluster is given one call for no worker in particular, so that it may scale up.
        """
        with self._connection():
            return self._client.nthreads() or {ANY_MACHINE: 1}

    def submit(self, call: Callable[[], Value], machine: str = ANY_MACHINE) -> Future[Value]:
        """Sends a call to one worker, or to any if `machine` is empty."""
        packed = PackedCall.pack(self._plugins, call)
        # Without pure=False, Dask would merge calls that have equal arguments.
        executor = self._client.get_executor(pure=False, workers=machine or None)
        with self._connection(), warnings.catch_warnings():
            # The instance is meant to travel with its call.
            warnings.filterwarnings("ignore", "Sending large graph")
            future: Future[Value] = executor.submit(_supervise, packed)
        return future

    def close(self) -> None:
        """Closes the connection, upon which the scheduler cancels whatever is unfinished."""
        self._client.close()

    @contextmanager
    def _connection(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise ConnectionError
            yield
        except OSError:
            raise SchedulerLost from None


def _connect(address: str) -> Any:
    """Returns a Dask client. Certificates come from Dask's own configuration."""
    distributed = require("distributed", "dask")
    try:
        security = distributed.Security()
        context = security.get_connection_args("client")["ssl_context"]
    except OSError as error:
        raise InputError(f"cannot use the files in {TLS_SETTINGS}: {error}") from None
    if address.startswith(("tls://", "wss://")) and not context:
        raise InputError(f"{address} needs certificates: set {TLS_SETTINGS} to their files")
    try:
        return distributed.Client(
            address, timeout=CONNECT_SECONDS, set_as_default=False, security=security
        )
    except (ValueError, RuntimeError) as error:  # the latter if Dask is set to require encryption
        raise InputError(f"{address!r} is not a scheduler's address: {error}") from None
    except OSError:
        refused = ", or it refuses our certificate" if context else ""
        raise HeurionError(f"no Dask scheduler answers at {address}{refused}") from None


def _supervise(packed: PackedCall) -> Any:
    """Has a child process make the call, since a Dask worker cannot stop one of its threads."""
    distributed = require("distributed", "dask")
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    packed.import_plugins()  # the outcome may hold one of their classes
    if not hasattr(_this_thread, "pool"):
        _this_thread.pool = LocalPool(1)
    future = _this_thread.pool.submit(packed.run)
    while not wait([future], 0.2).done:
        if task.state == "cancelled" or worker.status.name in ("closing", "closed"):
            vars(_this_thread).pop("pool").close()
            raise distributed.Reschedule  # in case anyone still wants the outcome
    return future.result()
