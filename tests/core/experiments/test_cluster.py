"""A real `dask scheduler` and two `dask worker` processes on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from functools import partial

import attrs
import psutil
import pytest
from support.evolving import Bench
from support.processes import has_ended, wait_until

import heurion
from heurion.batch.workers import WorkerDied, open_workers
from heurion.experiments import Watcher

pytest.importorskip("distributed")


@attrs.frozen
class Dask:
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]

    def other_worker(self, pid):
        """The one that the process `pid` does not work for."""
        return next(w for w in self.workers if w.pid != psutil.Process(pid).ppid())


class Killer(Watcher):
    def __init__(self, after, victim):
        self.after, self.victim, self.seen = after, victim, []

    def finished(self, outcome):
        self.seen.append(outcome)
        if len(self.seen) == self.after:
            self.victim(outcome).kill()


def start_dask(tmp_path_factory):
    """The workers' directory holds none of the test's files."""
    home, processes = tmp_path_factory.mktemp("cluster"), []
    contact = home / "scheduler.json"

    def start(*arguments):
        shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *shared, "--scheduler-file", contact]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(home)}
        processes.append(subprocess.Popen(command, cwd=home, env=environment))

    try:
        start("scheduler", "--port", "0")
        start("worker", "--nthreads", "1", "--no-nanny")
        start("worker", "--nthreads", "1", "--no-nanny")
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        yield Dask(json.loads(contact.read_text())["address"], processes[0], processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()


dask = pytest.fixture(start_dask, name="dask", scope="module")
doomed_dask = pytest.fixture(start_dask, name="doomed_dask")


def test_losing_a_worker_loses_no_run_and_losing_the_scheduler_says_so(real_lab, doomed_dask):
    dask = doomed_dask
    with open_workers(scheduler=dask.address) as workers:
        wait_until(lambda: sum(workers.machines().values()) == 2)
        equal_calls = [workers.submit(partial(os.urandom, 8)) for _ in range(2)]
        assert equal_calls[0].result() != equal_calls[1].result()

    shutil.copy(real_lab.plugin, "only_here.py")
    real_lab.registry = heurion.Registry(["only_here.py"])
    real_lab.write("number.txt", 5)
    text = '[solver]\nseconds = 0.1\naddend = "number.txt"\n[run]\nseeds = [1, 2, 3, 4]'
    # When one worker has just finished a run, the other is in the middle of one.
    killer = Killer(5, lambda run: dask.other_worker(run.notes["pid"]))
    experiment = real_lab.run(text, scheduler=dask.address, watcher=killer)
    assert [run.objective for run in experiment.runs] == [15] * 4 + [25] * 4 + [35] * 4
    assert len(killer.seen) == 12
    assert len((real_lab.out / "results.csv").read_text().splitlines()) == 1 + 12

    killer = Killer(1, lambda _: dask.scheduler)
    with pytest.raises(heurion.HeurionError, match="lost the Dask scheduler"):
        real_lab.run(text, "run.seeds=[5]", scheduler=dask.address, watcher=killer)


def test_a_crash_spares_the_cluster_and_ctrl_c_kills_the_calls_under_way(dask, tmp_path):
    started = tmp_path / "pid"

    def interrupted():
        with open_workers(scheduler=dask.address) as workers:
            with pytest.raises(WorkerDied):
                workers.submit(partial(os._exit, 3)).result()
            workers.submit(lambda: (started.write_text(str(os.getpid())), time.sleep(600)))
            wait_until(lambda: started.exists() and started.read_text())
            running.append(psutil.Process(int(started.read_text())))
            raise KeyboardInterrupt

    running = []
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert wait_until(lambda: has_ended(running[0]))
    with open_workers(scheduler=dask.address) as workers:
        wait_until(lambda: sum(workers.machines().values()) == 2)
        assert [workers.submit(partial(pow, 2, n)).result() for n in range(3)] == [1, 2, 4]


def test_an_evolution_takes_the_same_course_on_a_cluster(dask, tmp_path):
    bench, brief = Bench(tmp_path), {"evolve.evaluations": 3}
    here = bench.run(brief, out=tmp_path / "here")
    there = heurion.evolve(
        bench.pipeline(),
        bench.out,
        settings=brief,
        scheduler=dask.address,
        registry=bench.registry(),
    )
    assert there.evaluations == 3
    assert [c.gains for c in there.candidates] == [c.gains for c in here.candidates]
    assert (there.winner, there.test) == (here.winner, here.test)


def test_an_address_where_nobody_answers_is_named(monkeypatch):
    monkeypatch.setattr("heurion.batch.workers.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(heurion.HeurionError, match="no Dask scheduler answers"):
            open_workers(scheduler=f"127.0.0.1:{ours.getsockname()[1]}")


def test_a_tls_address_asks_for_certificates():
    from dask import config

    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tls://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(heurion.InputError, match="needs certificates: set DASK_"):
            open_workers(scheduler=address)
        files = {f"distributed.comm.tls.{key}": "lost.pem" for key in ("ca-file", "client.cert")}
        with config.set(files), pytest.raises(heurion.InputError, match="No such file"):
            open_workers(scheduler=address)


def test_jobs_limits_the_calls_on_a_cluster(dask):
    def span():
        return time.time(), time.sleep(0.1) or time.time()

    with open_workers(scheduler=dask.address, jobs=1) as workers:
        wait_until(lambda: sum(workers.machines().values()) == 2)
        spans = sorted(future.result() for _, future in workers.run_all([span] * 3))
    assert spans[0][1] <= spans[1][0] < spans[1][1] <= spans[2][0]
