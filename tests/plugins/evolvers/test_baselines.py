import numpy as np
import pytest
from support.evolving import Bench

from heurion import InputError, Output, Slot
from heurion.evolution.extraction import split_rules
from heurion.plugins.evolvers.mutation import Mutator


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def test_sampling_asks_one_prompt_and_learns_nothing_from_the_replies(bench):
    evolution = bench.run({"evolver.name": "sampling", "evolve.evaluations": 25})
    assert evolution.evaluations == len(bench.requests) == 25
    assert len({request.prompt for request in bench.requests}) == 1
    assert not any(candidate.parents for candidate in evolution.candidates)
    assert evolution.best is evolution.ranking[0]


def test_eoh_applies_five_strategies_to_each_generation_and_keeps_the_fittest(bench):
    evolution = bench.run({"evolver.name": "eoh", "evolver.population": 3, "evolve.racing": False})
    children = [c for c in evolution.candidates if c.generation == 1]
    strategies = [("e1", 2), ("e2", 2), ("m1", 1), ("m2", 1), ("m3", 1)]
    assert [(c.origin, len(set(c.parents))) for c in children] == strategies * 3
    assert {p for c in children for p in c.parents} <= set(evolution.generations[0].population)
    assert evolution.generations[-1].population == [c.number for c in evolution.ranking[:3]]
    assert evolution.evaluations == 30


def test_mutation_needs_no_model_improves_and_resumes(bench):
    pipeline = {key: table for key, table in bench.pipeline().items() if key != "llm"}
    settings = {"evolver.name": "mutation", "evolve.evaluations": 60}
    evolution = bench.run(settings, pipeline)
    assert (evolution.evaluations, evolution.test.verdict) == (60, "better")
    assert bench.run(settings).to_json() == evolution.to_json()  # an [llm] is passed over
    assert not bench.requests
    with pytest.raises(InputError, match="'veevo' needs a model"):
        bench.run(pipeline=pipeline)


RULE = '''def f(a, b: float):
    """Has most kinds of statement."""
    c: float = math.sqrt(a) * np.pi
    c += max(a, 2)
    if a > b and not c:
        return -c, 1
    return (a if c else b), 0.5
'''


@pytest.mark.parametrize("candidates", [{}, {"candidates": "all of them"}])
def test_every_mutant_is_a_valid_rule_and_every_input_turns_up(candidates):
    outputs = Output("u", ""), Output("v", "")
    slot = Slot("f", "", dict.fromkeys("abxy", ""), outputs, **candidates)
    mutator, read, programs = Mutator(slot, np.random.default_rng(0)), set(), set()
    for _ in range(200):
        text = split_rules(mutator.mutate(RULE), [slot])["f"]
        assert "Has most" not in text
        read |= set((rule := slot.compile(text)).reads)
        programs.add(rule.program)
    assert read == set("abxy")
    assert len(programs) > 180
