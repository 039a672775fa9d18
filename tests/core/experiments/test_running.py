import itertools
import os
import signal
import subprocess
import sys

import psutil
import pytest
from support.processes import has_ended, wait_until

import heurion
from heurion import InputError
from heurion.cli.run_output import summary
from heurion.experiments import Experiment
from heurion.pipeline.budget import available_cores


def command(lab, text):
    arguments = ["run", lab.pipeline(text), "--out", lab.out, "--plugin", lab.plugin]
    return [sys.executable, "-m", "heurion", *arguments]


def test_variants_take_turns_to_go_first(lab):
    runs = lab.run("[variants.x]\n[variants.y]", "run.seeds=[1, 2]").runs
    in_time = sorted(runs, key=lambda run: run.notes["began"])
    order = " ".join(f"{run.instance}{run.variant}{run.seed}" for run in in_time)
    assert order == "ax1 ay1 by1 bx1 cx1 cy1 ay2 ax2 bx2 by2 cy2 cx2"


@pytest.mark.skipif(available_cores() < 2, reason="needs two cores")
def test_a_run_that_takes_every_core_runs_alone(real_lab):
    text = f"[solver]\nseconds = 0.05\n[grid]\nbudget.threads = [1, {available_cores()}]"
    for first, second in itertools.combinations(real_lab.run(text).runs, 2):
        if first.threads + second.threads > available_cores():
            one, other = first.notes, second.notes
            assert one["ended"] <= other["began"] or other["ended"] <= one["began"]


def test_a_crash_fails_one_run_and_the_exit_status_says_so(real_lab):
    arguments = command(real_lab, "[solver]\ncrash_on = 20")
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert done.returncode == 1
    assert "b default seed 1 failed: the worker process" in done.stderr
    assert done.stdout.splitlines()[1].split()[:3] == ["default", "2", "20.00"]
    assert "1 run failed" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_signal_leaves_no_process_and_no_half_run_behind(real_lab, sent, status):
    text = "[variants.quick]\n[variants.slow]\nsolver.seconds = 600"
    with subprocess.Popen(
        command(real_lab, text), stderr=subprocess.PIPE, text=True, process_group=0
    ) as process:
        try:
            wait_until(lambda: list(real_lab.out.rglob("seed-1.json")))
            workers = psutil.Process(process.pid).children()
        finally:
            os.killpg(process.pid, signal.Signals[sent])
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert workers
    assert wait_until(lambda: all(map(has_ended, workers)))

    stored = Experiment.load(real_lab.out).runs
    assert {run.variant for run in stored} == {"quick"}
    resumed = real_lab.run(text, "variants.slow.solver.seconds=0").runs
    assert len(resumed) == len((real_lab.out / "results.csv").read_text().splitlines()) - 1 == 6
    assert all(run in resumed for run in stored)


def test_the_summary_does_not_average_over_the_methods_of_a_grid(lab):
    lines = summary(lab.run("[grid]\nsolver.extra = [0, 100]")).splitlines()
    assert [line.split()[:3] for line in lines[1:3]] == [
        ["solver.extra=0", "3", "20.00"],
        ["solver.extra=100", "3", "120.00"],
    ]


def test_the_folder_of_an_evolution_is_refused(lab):
    lab.write("out/evolution.json", "{}")
    with pytest.raises(InputError, match="holds an evolution"):
        lab.run()


def test_the_summary_does_not_average_over_the_problems_of_a_grid(lab):
    lines = summary(lab.run("[grid]\nproblem.scale = [1, 2]")).splitlines()
    assert [line.split()[:4] for line in lines[1:3]] == [
        ["scale=1,", "default", "3", "20.00"],
        ["scale=2,", "default", "3", "40.00"],
    ]


def test_an_option_may_be_a_python_object(lab):
    pandas = pytest.importorskip("pandas")

    lab.write("graph.txt", "a b\nc d\nc e\n")
    values = pandas.DataFrame({"node": list("abcde"), "value": [1, 9, 1, 1, 1]})
    problem = {"name": "kddsp", "instances": "graph.txt", "k": 1, "attributes": values}
    assert heurion.run({"problem": problem}, lab.out).runs[0].objective == 10
