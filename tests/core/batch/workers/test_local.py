import os
import subprocess
import sys
import time
from functools import partial

import attrs
import psutil
import pytest
from support.processes import has_ended, wait_until

from heurion import InputError
from heurion.batch.workers import WorkerDied, open_workers

Keyed = attrs.make_class("Keyed", ["key_env"])


@pytest.fixture(scope="module")
def workers():
    with open_workers() as workers:
        yield workers


def test_a_crash_fails_its_own_call_only(workers):
    bystander = workers.submit(lambda: time.sleep(0.3) or "unharmed")
    crash = workers.submit(lambda: os.kill(os.getpid(), 9))
    later = [workers.submit(partial(pow, 2, n)) for n in range(4)]
    with pytest.raises(WorkerDied, match=r"died: Killed|status 9"):
        crash.result()
    assert bystander.result() == "unharmed"
    assert [future.result() for future in later] == [1, 2, 4, 8]


def test_an_error_keeps_its_type_and_gains_the_workers_traceback(workers):
    def fail():
        raise InputError("no such job", "shop.txt", 3)

    error = workers.submit(fail).exception()
    assert isinstance(error, InputError)
    assert (str(error), error.line) == ("shop.txt, line 3: no such job", 3)
    assert "in fail" in error.__notes__[0]


def test_an_error_that_cannot_be_unpickled_arrives_in_words(workers):
    class Odd(Exception):
        def __init__(self, first, second):
            super().__init__(first + second)

    def fail():
        raise Odd("very ", "odd")

    assert str(workers.submit(fail).exception()) == "Odd: very odd"


def test_printing_and_reading_do_not_disturb_the_messages(workers):
    assert workers.submit(lambda: (os.write(1, b"\n"), sys.stdin.read())).result() == (1, "")


def test_workers_inherit_no_credential(monkeypatch):
    for name in ("OPENAI_API_KEY", "HF_TOKEN", "MY_OWN", "HARMLESS"):
        monkeypatch.setenv(name, "value")
    with open_workers(models=[Keyed("MY_OWN")]) as workers:
        seen = workers.submit(lambda: set(os.environ)).result()
    assert seen & {"OPENAI_API_KEY", "HF_TOKEN", "MY_OWN", "HARMLESS"} == {"HARMLESS"}


def test_an_exception_in_the_block_kills_running_calls():
    def interrupted():
        with open_workers(jobs=1) as workers:
            pids.append(workers.submit(os.getpid).result())
            wait_until(workers.submit(partial(time.sleep, 600)).running)
            raise KeyboardInterrupt

    pids = []
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert not psutil.pid_exists(pids[0])


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_a_busy_worker_and_its_child_end_with_a_killed_parent(tmp_path):
    script = tmp_path / "script.py"  # with no `if __name__` guard, which workers do not need
    script.write_text(
        "from heurion.batch.workers import open_workers\n"
        "import subprocess, sys\n"
        "def spin():\n"
        "    child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])\n"
        "    open('busy', 'w')\n"
        "    while True: pass\n"
        "open_workers().submit(spin).result()\n"
    )
    with subprocess.Popen([sys.executable, script], cwd=tmp_path) as parent:
        try:
            wait_until((tmp_path / "busy").exists)
            worker, child = psutil.Process(parent.pid).children(recursive=True)
        finally:
            parent.kill()
    assert wait_until(lambda: has_ended(worker) and has_ended(child))


def test_jobs_are_at_least_one_and_at_most_the_cores():
    with pytest.raises(InputError, match="at least 1"):
        open_workers(jobs=0)
    with open_workers(jobs=10_000) as workers:
        assert workers.jobs == sum(workers.machines().values()) <= os.cpu_count()
