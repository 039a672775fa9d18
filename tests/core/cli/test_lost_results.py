"""No result is lost to a path, a signal or a stream."""

import errno
import gzip
import json
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import heurion
from heurion.solving import outputs

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, modes and devices")

SOLVE = f"{sys.executable} -m heurion solve ta01 --iterations 1 --threads 1"
WAITING_SOLVER = """
import time
import heurion

class Waits(heurion.Metaheuristic):
    name = "waits"

    def solve(self, search):
        heurion.Registry()["solver"]["dispatch"]().solve(search)
        print("offered", flush=True)
        time.sleep(60)

    slots = heurion.Registry()["solver"]["dispatch"].slots

@heurion.hookimpl
def register_metaheuristics():
    return [Waits]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def solve(**arguments):
    return heurion.solve("ta01", iterations=1, threads=1, **arguments)


def shell(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_leaves_the_summary_and_a_copy(tmp_path):
    done = shell(f"{SOLVE} --out /dev/full")
    [copy] = tmp_path.iterdir()
    assert done.returncode == 1
    assert f"objective  {heurion.check('ta01', copy)}" in done.stdout
    assert f"No space left on device; the result is saved in {copy}" in done.stderr


def test_the_error_carries_the_result_when_nothing_can_be_saved(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(heurion.Result, "save", full_disk)
    with pytest.raises(heurion.OutputError, match="no copy could be saved") as caught:
        solve(out="r.json")
    assert heurion.check("ta01", caught.value.result) == caught.value.result.objective
    assert list(tmp_path.iterdir()) == []


def test_ctrl_c_during_the_writing_still_writes(monkeypatch):
    def interrupted_once(*_):
        monkeypatch.setattr(outputs, "write_atomically", written.setdefault)
        raise KeyboardInterrupt

    written = {}
    monkeypatch.setattr(outputs, "write_atomically", interrupted_once)
    with pytest.raises(heurion.Interrupted):
        solve(out="plan.csv")
    assert list(written) == [Path("plan.csv")]


def test_a_long_name_is_written_or_refused_before_the_search(tmp_path):
    name = "r" * 245 + ".json"
    assert solve(out=name).objective == heurion.check("ta01", name)
    with pytest.raises(heurion.InputError, match="too long"):
        solve(out=f"new/{'r' * 300}.json", watch=pytest.fail)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_folder_that_takes_no_new_file_is_refused_before_the_search(monkeypatch):
    def read_only(*_, **__):  # a mode would not stop root
        raise PermissionError(errno.EACCES, "Permission denied")

    Path("r.json").write_text("old")
    monkeypatch.setattr(Path, "touch", read_only)
    with pytest.raises(heurion.InputError, match="its folder must be writable"):
        solve(out="r.json", watch=pytest.fail)
    assert Path("r.json").read_text() == "old"


def test_a_rewritten_file_keeps_its_mode():
    Path("r.json").touch(0o600)
    solve(out="r.json")
    assert stat.S_IMODE(Path("r.json").stat().st_mode) == 0o600


def test_stdout_is_appended_to_and_a_closed_stderr_stops_nothing():
    Path("log").write_text("earlier\n")
    assert shell(f"{SOLVE} --out /dev/stdout >> log 2>&-").returncode == 0
    first, rest = Path("log").read_text().split("\n", 1)
    assert (first, json.JSONDecoder().raw_decode(rest)[0]["problem"]) == ("earlier", "jsp")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_stop_signal_keeps_the_best_solution_with_no_one_reading(name):
    Path("waits.py").write_text(WAITING_SOLVER)
    command = [*SOLVE.split(), "--plugin=waits.py", "--set=solver.name=waits", "--out=r.json"]
    number = getattr(signal, name)
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"offered\n"
        process.stderr.close()
        process.send_signal(number)
        assert process.wait(30) == 128 + number
    assert heurion.check("ta01", "r.json") > 0


def test_an_oversized_result_is_refused_before_it_is_parsed():
    Path("r.json.gz").write_bytes(gzip.compress(b"[" + b"{}," * 2_500_000 + b"{}]", 1))
    with pytest.raises(heurion.InputError, match="too large for a result file"):
        heurion.check("ta01", "r.json.gz")
