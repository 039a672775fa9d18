"""Time and peak memory of every feature, through the command line and the Python API.

    python benchmarks/features.py [WORD...]

Words select the rows whose names contain any of them. Inputs are drawn afresh, and each measurement
has a process of its own. Needs a POSIX system and the extras. Exits 1 if a row is flagged.
"""

import compileall
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from feature_inputs import OVERSIZED, jsp, provide

import heurion
from heurion.cli import app
from heurion.pipeline.registry import installed

Outcome = TypeVar("Outcome")

SIZES = {"tiny": 30, "usual": 2000, "10x": 20_000}
"""Operations or nodes."""
DISPATCH = "--set solver.name=dispatch"
GRAPH = "--set problem.k=16 --set problem.d=2"
DIRECT = f"{GRAPH} --set solver.name=direct"
BRKGA = "--iterations 2 --threads 1 --set solver.name=brkga"
SEARCH = "--iterations 500 --threads 1"
SHOP_FILES = (
    "jsp.txt",
    "jsp.txt.gz",
    "many-jobs.txt",
    "fjsp.txt",
    "sdst.txt",
    "shop.csv",
    "utf-16.csv",
    "shop.xlsx",
    "shop.json",
)
GRAPH_FILES = ("graph.edges", "graph.csv", "graph.mtx", "graph.graphml", "graph.gml")
ADVISORS = {
    "random": "",
    "rule": "",
    "file": "--set advisor.path=prior.csv",
    "fixed": "--set advisor.alphas=[1,1,1,1,1]",
    "tuned": "--set advisor.trials=3 --set advisor.iterations=1",
    "llm": "--plugin instant.py --set llm.name=instant",
}
FEATURES = {
    **{f"read {file}": f"solve {file} {DISPATCH}" for file in SHOP_FILES},
    **{f"read {file}": f"solve {file} {DIRECT}" for file in GRAPH_FILES},
    "solver memetic": f"solve jsp.txt {SEARCH}",
    "solver memetic, setups": f"solve sdst.txt {SEARCH}",
    "solver ns4s": f"solve jsp.txt {SEARCH} --set solver.name=ns4s",
    "solver coverage": f"solve graph.edges {GRAPH} --iterations 2 --threads 1",
    "solver brkga-diverse": f"solve graph.edges {GRAPH} {BRKGA}-diverse",
    "decoder degree": f"solve graph.edges {GRAPH} {BRKGA}",
    "decoder key": f"solve graph.edges {GRAPH} {BRKGA} --set solver.decoder=key",
    "decoder priority": f"solve jsp.txt {BRKGA}",
    **{
        f"advisor {name}": f"solve graph.edges {DIRECT} --set advisor.name={name} {options}"
        for name, options in ADVISORS.items()
    },
    **{
        f"write {to}": f"solve jsp.txt {DISPATCH} --out new/plan.{to}"
        for to in ("json", "csv", "xlsx")
    },
    "check shop": "check jsp.txt plan.json",
    "check graph": "check graph.edges nodes.json",
    **{
        f"resume {of}": f"solve jsp.txt {DISPATCH} --start plan.{of}"
        for of in ("json", "csv", "xlsx")
    },
    "resume graph": f"solve graph.edges {DIRECT} --start nodes.csv",
    "chart gantt html": f"solve jsp.txt {DISPATCH} --plot new/chart.html",
    "chart gantt png": f"solve jsp.txt {DISPATCH} --plot new/chart.png",
    "chart coverage svg": f"solve graph.edges {DIRECT} --plot new/chart.svg",
    "run": "run runs.toml --out new --jobs 1",
    "resume run": "run runs.toml --out runs --jobs 1",
    "report": "report runs",
}


class Cost(NamedTuple):
    seconds: float
    """Of CPU time."""
    megabytes: float
    wall: float = 0.0
    status: int = 0


def apart(function: Callable[..., Outcome], *arguments: Any) -> Outcome:
    """Calls in a forked process, so that this one stays small and caches nothing."""
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def prepare(command: str, size: int) -> None:
    for word in command.replace("=", " ").split():
        provide(word, size)


def spawn(*arguments: str) -> Cost:
    began = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    wall, status = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
    return Cost(usage.ru_utime + usage.ru_stime, megabytes(usage), wall, status)


def by_cli(command: str, status: int = 0) -> Cost:
    cost = spawn("-m", "heurion", *command.split())
    shutil.rmtree("new", ignore_errors=True)
    if cost.status != status:
        sys.exit(f"heurion {command} ended with status {cost.status}")
    return cost


def by_api(command: str) -> Cost:
    """Makes the Python call that the command stands for."""
    verb, *words = command.split()
    options = app.commands[verb].make_context(verb, words).params
    getattr(heurion, verb)(**options)
    own, workers = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    shutil.rmtree("new", ignore_errors=True)
    seconds = sum(usage.ru_utime + usage.ru_stime for usage in (own, workers))
    return Cost(seconds, max(megabytes(own), megabytes(workers)))


def outgrows(tiny: float, usual: float, large: float, noise: float) -> bool:
    """Whether ten times the input costs over twenty times as much, fixed costs aside."""
    return large - tiny > 20 * max(usual - tiny, noise)


def feature(command: str) -> tuple[str, bool]:
    api, cli = [], []
    for name, size in SIZES.items():
        with chdir(name):
            apart(prepare, command, size)
            api.append(apart(by_api, command))
            if name != "tiny":  # where the command is all start-up, which has a row of its own
                cli.append(by_cli(command))
    seconds, memory = [cost.seconds for cost in api], [cost.megabytes for cost in api]
    cells = [f"{cost.seconds:6.2f}" for cost in api + cli] + [
        f"{cost.megabytes:6.0f}" for cost in cli
    ]
    noise = max(0.02, seconds[0] / 10)
    return " ".join(cells), outgrows(*seconds, noise) or outgrows(*memory, 3)


def start_up() -> tuple[str, bool]:
    while True:
        Path("easy.txt").write_text(jsp(50, 5))
        if apart(stops_at_its_bound, "easy.txt"):
            break
    pairs = [(spawn("-c", "import numpy").wall, by_cli("solve easy.txt").wall) for _ in range(7)]
    numpy, ours = map(min, zip(*pairs, strict=True))
    return f"{ours:.2f} s, {ours / numpy:.1f} times `import numpy`", ours > 4 * numpy


def stops_at_its_bound(file: str) -> bool:
    return heurion.solve(file, iterations=500, threads=1).status == "optimal"


def time_limit() -> tuple[str, bool]:
    Path("hard.txt").write_text(jsp(400))
    wall = by_cli("solve hard.txt --time 10 --out new/plan.json").wall
    return f"the command ends after {wall:.2f} s", wall > 10.5


def many_calls() -> tuple[str, bool]:
    provide("jsp.txt", 30)
    provide("graph.edges", 30)
    peaks = []
    for call in range(10_000):
        if call % 10:
            heurion.solve("jsp.txt", iterations=5, threads=1, seed=call)
        else:
            heurion.solve("graph.edges", k=2, iterations=1, threads=1, seed=call)
        if call in (999, 9999):
            peaks.append(megabytes(resource.getrusage(resource.RUSAGE_SELF)))
    # The process settles by a megabyte or so, and then stays level.
    return f"{peaks[0]:.1f} MB after 1,000, {peaks[1]:.1f} MB at the end", peaks[1] > peaks[0] + 2


def million() -> tuple[str, bool]:
    apart(provide, "jsp.txt", 10**6)
    result = heurion.solve("jsp.txt", time=6)
    first, peak = result.trace[0][0], megabytes(resource.getrusage(resource.RUSAGE_SELF))
    text = f"first schedule at {first:.1f} s, 6 s limit met at {result.seconds:.2f}, {peak:.0f} MB"
    return text, first > 5 or result.seconds > 6.5 or peak > 2000


def refusal(file: str) -> tuple[str, bool]:
    apart(provide, file, 0)
    could_be_a_graph = file.endswith(".txt")
    cost = by_cli(f"solve {file} --problem jsp" if could_be_a_graph else f"solve {file}", status=2)
    return (
        f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB",
        cost.seconds > 2 or cost.megabytes > 500,
    )


def rows(words: list[str]) -> Iterator[tuple[str, str, bool]]:
    def wanted(name: str) -> bool:
        return not words or any(word in name for word in words)

    for size in SIZES:
        Path(size).mkdir()
    if features := list(filter(wanted, FEATURES)):
        yield "", f"{'API, seconds':>20} {'CLI, seconds':>13} {'CLI, peak MB':>13}", False
        yield "", " ".join(f"{size:>6}" for size in [*SIZES, *["usual", "10x"] * 2]), False
    for name in features:
        yield name, *feature(FEATURES[name])
    floors: dict[str, tuple[Any, ...]] = {
        "floor start-up": (start_up,),
        "floor 10 s limit": (time_limit,),
        "floor 10,000 calls": (many_calls,),
        "floor million operations": (million,),
        **{f"refuse {file}": (refusal, file) for file in OVERSIZED},
    }
    for name in filter(wanted, floors):
        with TemporaryDirectory() as folder, chdir(folder):
            yield name, *apart(*floors[name])


def main() -> None:
    installed()
    for name, module in list(sys.modules.items()):  # as an installer does
        if name.startswith("heurion") and (file := getattr(module, "__file__", None)):
            compileall.compile_file(file, quiet=2)
    flagged = False
    with TemporaryDirectory() as folder, chdir(folder):
        for name, text, flag in rows(sys.argv[1:]):
            print(f"{name:26} {text}{'  <-- too much' if flag else ''}", flush=True)
            flagged |= flag
    sys.exit(flagged)


if __name__ == "__main__":
    main()
