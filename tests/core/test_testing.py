"""The conformance tests pass on Heurion's own plugins, and fail on faulty ones."""

import itertools

import numpy as np
import pytest
from support import knapsack
from support.mock_llm import MockLLM

import heurion
from heurion import testing
from heurion.pipeline.hooks import KINDS
from heurion.pipeline.registry import installed
from heurion.problems.shop import random_shop

OURS = {
    kind: {name: cls for name, cls in installed()[kind].items() if cls.__module__[:8] == "heurion."}
    for kind in KINDS
}
ADVICE = "\n".join(f"{name}_{i}=0.2" for name in ("alpha", "beta") for i in range(1, 6))


def fitting(kind):
    return [
        (name, problem)
        for name, cls in OURS[kind].items()
        for problem, its_class in OURS["problem"].items()
        if (cls.fits(its_class) if kind == "decoder" else problem in (cls.problems or [problem]))
    ]


@pytest.mark.parametrize("cls", [cls for kind in KINDS for cls in OURS[kind].values()])
def test_our_classes(cls):
    testing.check_plugin(cls)


@pytest.mark.parametrize("name", OURS["problem"])
def test_our_problems(name):
    testing.check_problem({"problem.name": name})


@pytest.mark.parametrize(("name", "problem"), fitting("decoder"))
def test_our_decoders(name, problem):
    testing.check_decoder({"problem.name": problem, "solver": {"name": "brkga", "decoder": name}})


@pytest.mark.parametrize(("name", "problem"), fitting("solver"))
def test_our_solvers(name, problem):
    instance = None
    if name in ("cpsat", "ns4s"):  # the first is slow on a large shop, the second refuses factories
        instance = random_shop(np.random.default_rng(0), 6, 6)
    testing.check_solver({"problem.name": problem, "solver.name": name}, instance)


@pytest.mark.parametrize("name", OURS["advisor"])
def test_our_advisors(name, tmp_path):
    np.savetxt(tmp_path / "prior", np.linspace(0, 1, 100))
    with MockLLM(ADVICE) as mock:
        needs = {
            "llm": {"llm": mock.table},
            "random": {"advisor.dynamic": True},
            "fixed": {"advisor.alphas": [0.2] * 5},
            "tuned": {"advisor.trials": 2, "advisor.iterations": 2},
            "file": {"advisor.path": tmp_path / "prior"},
            "rule": {"rules.node_score": "share"},
        }
        testing.check_advisor({"problem.name": "kddsp", "advisor.name": name} | needs[name])


@pytest.mark.parametrize("name", sorted(OURS["llm"].keys() - {"manual", "replay"}))
def test_our_backends_that_call_a_server(name):
    with MockLLM("1") as mock:
        testing.check_backend(OURS["llm"][name](model="mock", base_url=mock.url))


@pytest.mark.parametrize("name", OURS["evolver"])
def test_our_evolvers(name):
    powers = itertools.count(2)
    rule = "```python\ndef node_score(reach):\n    return reach ** {}\n```"
    with MockLLM(lambda _: rule.format(next(powers))) as mock:
        problem = {"name": "kddsp", "nodes": 50}
        tables = {"problem": problem, "solver.name": "brkga", "evolver.name": name}
        testing.check_evolver(tables | {"llm": mock.table})


class Boastful(knapsack.BatchPrefix):
    """Claims too much."""

    name = "faulty"

    def evaluate(self, search, keys, prior):
        return super().evaluate(search, keys, prior) + 1


class Unseeded(heurion.LLMAdvisor):
    """Ignores the generator that it is given."""

    name = "faulty"

    def advise(self, consultation):
        return heurion.Advice(np.random.default_rng().random(100))


class Spendthrift(heurion.Metaheuristic):
    """Ignores its budget."""

    name = "faulty"

    def solve(self, search):
        search.offer(0, [])
        search.spend(1000)


@pytest.mark.filterwarnings("ignore:.*no data")
@pytest.mark.parametrize(
    ("kind", "cls", "key", "message"),
    [
        ("decoder", Boastful, "solver.decoder", "claims"),
        ("advisor", Unseeded, "advisor.name", "two priors"),
        ("solver", Spendthrift, "solver.name", "exceeds"),
        ("problem", knapsack.Knapsack, "problem.name", "must raise InputError"),
    ],
)
def test_faults_are_found(kind, cls, key, message):
    registry = heurion.Registry()
    registry.add("knapsack", lambda: knapsack)
    hook = {KINDS[kind][0]: heurion.hookimpl(lambda: [cls])}
    registry.add("faulty", lambda: type("Hooks", (), hook))
    check = getattr(testing, f"check_{kind}")
    with pytest.raises(AssertionError, match=message):
        check({"problem.name": "knapsack", key: cls.name}, registry=registry)
