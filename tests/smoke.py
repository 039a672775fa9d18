"""Uses each dependency once. `make lowest` runs it on the lowest versions that we declare."""

import subprocess
import sys

import networkx as nx
from support.mock_llm import MockLLM

import heurion
from heurion.llm import Client


def command(words):
    subprocess.run([sys.executable, "-m", "heurion", *words.split()], check=True)


registry = heurion.Registry()
assert not registry.failures, registry.failures

command("solve ta01 --time 0.2 --out result.json --plot plan.svg")
command("solve ta01 --time 0.2 --start result.json --out plan.xlsx")
command("check ta01 plan.xlsx")
assert heurion.solve(nx.karate_club_graph(), k=2, d=1).objective == 31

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
