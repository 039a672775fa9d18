"""Worker processes on this machine.

`ProcessPoolExecutor` will not do: one crash fails every call in it, its workers inherit the API
keys, they outlive a parent that is killed, and they import the user's script a second time.
"""

import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from heurion.batch.workers.base import ANY_MACHINE, PackedCall, Value, WorkerDied, Workers
from heurion.io import Source
from heurion.pipeline.budget import available_cores

CREDENTIAL = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH", re.IGNORECASE)
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class LocalPool(Workers):
    """Each of `jobs` threads hands calls to a process of its own, and replaces it if it dies."""

    def __init__(
        self, jobs: int, plugins: tuple[Source, ...] = (), secrets: Collection[object] = ()
    ) -> None:
        self.max_jobs = jobs
        self._plugins = plugins
        shared = (name for name in os.environ if not (name in secrets or CREDENTIAL.search(name)))
        self._environment = {name: os.environ[name] for name in shared}
        self._environment |= {**ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)}
        self._threads = ThreadPoolExecutor(jobs)
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._closed = False
        self._lock = threading.Lock()

    def machines(self) -> dict[str, int]:
        """Returns this machine alone, with the cores that this process may use."""
        return {ANY_MACHINE: available_cores()}

    def submit(self, call: Callable[[], Value], machine: str = ANY_MACHINE) -> Future[Value]:
        """Queues a call for the next free process."""
        return self._threads.submit(self._call, PackedCall.pack(self._plugins, call))

    def close(self) -> None:
        """Cancels the queued calls, and kills the processes."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
            for process in self._processes.values():
                _kill(process)
        self._threads.shutdown()
        while self._processes:
            _reap(self._processes.popitem()[1])

    def _call(self, packed: PackedCall) -> Any:
        process = self._own_process()
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump(packed, process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise WorkerDied(f"the worker process {_reap(process)}") from None
        value, error = pickle.loads(reply)
        if error:
            raise error
        return value

    def _own_process(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise WorkerDied("the workers were shut down")
            process = self._processes.get(threading.get_ident())
            if process and process.poll() is None:
                return process
            if process:
                _reap(process)
            process = self._processes[threading.get_ident()] = subprocess.Popen(
                [sys.executable, "-P", "-m", "heurion.batch.workers.process"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=self._environment,
                # Ctrl-C is for the parent alone to act on. Windows ignores the first of these.
                process_group=0,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            return process


def _kill(process: subprocess.Popen[bytes]) -> None:
    """Kills a worker and, where there are process groups, any program that it has started."""
    if hasattr(os, "killpg") and process.returncode is None:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()


def _reap(process: subprocess.Popen[bytes]) -> str:
    """Closes the pipes of a process that is ending, and says how it ended."""
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
    status = process.wait()
    return f"died: {signal.strsignal(-status)}" if status < 0 else f"exited with status {status}"
