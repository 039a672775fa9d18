"""Uses each dependency once. `make lowest` runs it on the lowest versions that we declare."""

import subprocess
import sys

import networkx as nx
import numba
import numpy as np
from support.mock_llm import MockLLM

import heurion
from heurion.llm import Client
from heurion.problems.shop import random_factory


def command(words):
    subprocess.run([sys.executable, "-m", "heurion", *words.split()], check=True)


registry = heurion.Registry()
assert not registry.failures, registry.failures

command("solve ta01 --time 0.2 --out result.json --plot plan.svg")
command("solve ta01 --time 0.2 --start result.json --out plan.xlsx")
command("check ta01 plan.xlsx")
assert heurion.solve(nx.karate_club_graph(), k=2, d=1).objective == 31
factory = random_factory(1, 2, crews=True)
assert heurion.solve(factory, settings={"solver.name": "cpsat"}).status == "optimal"


class Sorting(heurion.PermutationProblem):
    name = "sorting"

    def read(self, source):
        raise source.error("this problem has no files")

    def size(self, numbers):
        return len(numbers)

    @staticmethod
    @numba.njit
    def cost(numbers, order):
        return np.abs(np.diff(numbers[order])).sum()


own = {"problem": "sorting", "registry": heurion.Registry([Sorting])}
assert heurion.solve(np.array([3, 1, 4, 2]), time=0.1, **own).objective == 3

pipeline = {
    "problem": {"instances": ["ta01", "ta02"]},
    "solver": {"name": "dispatch"},
    "variants": {rule: {"rules.dispatch": rule} for rule in ("spt", "mwkr")},
}
assert not heurion.run(pipeline, "runs", jobs=1).failures
assert heurion.report("runs").exists()

for name in ("openai", "anthropic"):
    with MockLLM("Hello") as server:
        backend = registry["llm"][name](model="mock", base_url=server.url)
        assert Client(backend).ask([heurion.Request("Hi")])[0].text == "Hello"
