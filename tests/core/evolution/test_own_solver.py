import sys

import pytest
from support.curve import Inline

import heurion
from heurion import InputError, Output, Slot

SLOT = Slot("guess", "Guesses a square.", {"x": "a number"}, (Output("y", "its square"),))
BRIEF = {"evolver.name": "mutation", "evolve.evaluations": 120, "evolve.charge": 0}


def error(rule, seed):
    x = 2 + seed % 7
    return 1 + abs(float(rule(x=x)) - x * x)


@pytest.fixture
def inline(monkeypatch):
    monkeypatch.setattr(sys.modules[heurion.evolve.__module__], "open_workers", Inline)


def test_a_slot_and_a_closure_are_enough_also_for_worker_processes(tmp_path):
    factor = -1

    def score(rule, seed):
        return factor * (1 + abs(float(rule(x=seed % 7)) - (seed % 7) ** 2))

    evolution = heurion.evolve_rule(SLOT, score, tmp_path, maximize=True, settings=BRIEF, jobs=1)
    assert evolution.test.verdict == "better"
    assert evolution.test.winner > evolution.test.start / 4
    assert SLOT.compile((tmp_path / "best.py").read_text()).reads == ["x"]


def test_listed_instances_a_start_and_a_description_reach_the_score_and_the_model(tmp_path, inline):
    class Model(heurion.LLMBackend):
        name = "square"

        def complete(self, request):
            assert "Problem: Squares." in request.system
            assert "return 5 * x" in request.prompt
            return heurion.Reply("return x * x")

    def run(score):
        splits = {"train": [0, 1], "validation": range(2, 4), "test": (4, 5)}
        settings = {"llm.name": "square", "evolve.evaluations": 1}
        more = {"start": "def f(x):\n    return 5 * x", "description": "Squares.", **splits}
        return heurion.evolve_rule(
            SLOT, score, tmp_path, settings=settings, plugins=[Model], **more
        )

    test = run(error).test
    assert (test.start, test.winner) == ((7 + 15) / 2, 1)
    assert run(error).test == test
    with pytest.raises(InputError, match=r"problem\.score has changed"):
        run(lambda rule, seed: 2 * error(rule, seed))


def test_a_rule_that_trips_the_function_is_invalid(tmp_path, inline):
    def score(rule, seed):
        return error(rule, seed) / (float(rule(x=5)) >= 0)

    errors = {
        c.error for c in heurion.evolve_rule(SLOT, score, tmp_path, settings=BRIEF).candidates
    }
    assert any("ZeroDivisionError" in text for text in filter(None, errors))


@pytest.mark.parametrize("value", [None, float("nan"), "3"])
def test_a_score_that_is_no_number_is_named(tmp_path, inline, value):
    with pytest.raises(InputError, match="starting rule: the score must be a finite number"):
        heurion.evolve_rule(SLOT, lambda *_: value, tmp_path, settings=BRIEF)


def test_later_levels_count_where_the_first_is_zero(tmp_path, inline):
    def score(rule, seed):
        return max(0, float(rule(x=3)) - 9), error(rule, seed)

    test = heurion.evolve_rule(SLOT, score, tmp_path, settings=BRIEF).test
    assert (test.start, test.winner, test.verdict) == (0, 0, "better")
    assert test.gain < 10
