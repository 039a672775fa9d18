"""Objectives with levels, estimates, and the hooks around a search."""

import pickle
from typing import ClassVar

import pytest

import heurion
from heurion.cli.summary import summarize_check, summarize_result
from heurion.pipeline import Settings
from heurion.solving.check import audit

HUGE = 10**20


class Pick(heurion.Problem):
    """Picks one of the objectives in `values`."""

    name = "pick"
    defaults: ClassVar = {"solver.name": "in-turn"}

    def read(self, source):
        raise source.error("this problem has no files")

    def check(self, instance, solution):
        if solution not in range(len(instance["values"])):
            raise heurion.InvalidSolution("no such position", "nor anything like it")
        return instance["values"][solution]

    def bound(self, instance):
        return instance.get("bound")

    def measures(self, instance, solution):
        return {"position": solution, "rest": len(instance["values"]) - solution}

    def remarks(self, instance, solution):
        return {"note": "first\x1b[2J\nsecond"}

    def plotter(self, path):
        return lambda instance, solution: f"picked {solution}"


class InTurn(heurion.Metaheuristic):
    """Offers each position in turn."""

    name = "in-turn"

    def refusal(self, problem, instance):
        return None if instance["values"] else "it has no values"

    def solve(self, search):
        search.notes["default"] = search.time_is_default
        search.tighten(search.instance.get("proof"))
        for position, value in enumerate(search.instance["values"]):
            if not search.done:
                search.offer(value, position)
                search.spend()


class Hooks:
    @heurion.hookimpl
    def register_problems(self):
        return [Pick]

    @heurion.hookimpl
    def register_metaheuristics(self):
        return [InTurn]


REGISTRY = heurion.Registry()
REGISTRY.add("hooks", Hooks)


def solve(values, bound=None, proof=None, **more):
    instance = {"values": values, "bound": bound, "proof": proof}
    return instance, heurion.solve(instance, problem="pick", registry=REGISTRY, **more)


@pytest.mark.parametrize(
    ("bound", "proof", "tried", "status"),
    [
        (None, None, 5, "feasible"),
        (1, None, 5, "optimal"),
        ((1, 3), None, 4, "optimal"),
        ((0, 3), None, 5, "feasible"),
        ((0, 3), 1, 4, "optimal"),
    ],
)
def test_only_a_bound_on_every_level_ends_the_search(bound, proof, tried, status):
    _, result = solve([(2, 0), (1, 9), (2, 1), (1, 3), (1, 4)], bound, proof)
    assert (result.solution, result.objective) == (3, 1)
    assert (result.iterations, result.status) == (tried, status)
    assert [value for *_, value in result.trace] == [2, 1]


def test_whole_numbers_stay_exact_through_a_file(tmp_path):
    instance, result = solve([HUGE + 2, HUGE + 1], HUGE, out=tmp_path / "r.json")
    assert (result.objective, result.status) == (HUGE + 1, "feasible")
    assert heurion.Result.load(tmp_path / "r.json").objective == HUGE + 1
    with pytest.raises(heurion.InvalidSolution, match="claims"):
        heurion.check({"values": [0, HUGE]}, result, registry=REGISTRY)
    assert heurion.check(instance, tmp_path / "r.json", registry=REGISTRY) == HUGE + 1


def test_an_estimate_has_its_interval_and_is_never_optimal():
    estimate = pickle.loads(pickle.dumps(heurion.Estimate(5, 4, 6)))
    _, result = solve([estimate], bound=5)
    assert (result.objective, result.status) == (5, "feasible")
    assert "5 (95% interval 4 to 6)" in summarize_result(result)
    assert heurion.check({"values": [heurion.Estimate(6, 5, 7)]}, result, registry=REGISTRY) == 6
    with pytest.raises(heurion.InvalidSolution, match="claims"):
        heurion.check({"values": [heurion.Estimate(9, 8, 10)]}, result, registry=REGISTRY)


def test_both_commands_print_measures_and_remarks():
    instance, result = solve([3, 2])
    lines = "measures   position 1, rest 1\nnote       first[2J\n           second"
    assert result.objectives == {"position": 1, "rest": 1}
    assert summarize_result(result).endswith(lines)
    assert summarize_check(audit(instance, result, Settings(), REGISTRY)).endswith(lines)
    with pytest.raises(heurion.InvalidSolution, match="no such position\nnor anything"):
        heurion.check({"values": []}, result, registry=REGISTRY)


def test_a_solver_can_refuse_an_instance():
    with pytest.raises(heurion.InputError, match="'in-turn' cannot solve this: it has no values"):
        solve([])


def test_a_solver_sees_whether_the_time_limit_is_the_default():
    budgets = ({}, {"time": 10}, {"iterations": 1})
    assert [solve([1], **budget)[1].notes["default"] for budget in budgets] == [True, False, False]


def test_the_problem_can_render_the_plot(tmp_path):
    solve([1], plot=tmp_path / "plan.html")
    assert (tmp_path / "plan.html").read_text() == "picked 0"


def test_preparation_is_outside_the_time_limit(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("heurion.contracts.clock.perf_counter", lambda: now[0])
    monkeypatch.setattr(Pick, "prepare", lambda *_: now.insert(0, 60.0))
    assert (solve([1])[1].seconds, now[0]) == (0, 60)


def test_a_start_that_meets_the_bound_needs_no_solver():
    _, first = solve([2, 1], bound=1)
    _, second = solve([2, 1], bound=1, start=first)
    assert (second.solution, second.status, second.notes) == (1, "optimal", {})


@pytest.mark.parametrize(("chosen", "used"), [(None, "spt"), ("fdd-wkr", "fdd-wkr")])
def test_the_problems_rule_for_an_instance_yields_to_the_users(chosen, used, monkeypatch):
    monkeypatch.setattr(REGISTRY["problem"]["jsp"], "default_rules", lambda *_: {"dispatch": "spt"})
    result = heurion.solve("ta01", settings={"solver.name": "dispatch", "rules.dispatch": chosen})
    named = heurion.solve("ta01", settings={"solver.name": "dispatch", "rules.dispatch": used})
    assert (result.pipeline["rules"]["dispatch"], result.objective) == (used, named.objective)
