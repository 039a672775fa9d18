from collections import Counter

import pytest
from support.curve import slope, tinker
from support.evolving import Bench


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def steps(bench):
    """How many prompts of each kind went out together, batch by batch."""
    batches = {}
    for request in sorted(bench.requests, key=lambda request: request.place):
        batches.setdefault(request.place[0], Counter())[request.label] += 1
    return list(batches.values())


def test_a_generation_has_the_papers_steps_in_four_batches(bench):
    bench.run()
    assert steps(bench) == [
        {"initialization": 10},
        {"suggestion": 10},
        {"verification": 5},
        {"memory": 1, "crossover": 10},
        {"mutation": 5},
    ]


def test_the_ablations_leave_out_their_steps(bench):
    evolution = bench.run({"evolver.method": "unverified", "evolve.evaluations": 25})
    assert [set(step) for step in steps(bench)][1:3] == [{"suggestion"}, {"memory", "crossover"}]
    assert {suggestion.label for suggestion in evolution.suggestions} == {"unlabeled"}

    bench.requests.clear()
    bench.run({"evolver.method": "reevo", "evolve.evaluations": 45}, out=bench.folder / "reevo")
    assert steps(bench) == [
        {"initialization": 30},
        {"suggestion": 10},
        {"memory": 1, "crossover": 10},
        {"mutation": 5},
    ]
    assert all("A better rule" in prompt for prompt in bench.prompts("suggestion"))


def test_suggestions_for_the_weaker_half_are_labelled_by_their_outcome(bench):
    evolution = bench.run()
    labelled = [s for s in evolution.suggestions if s.label != "unlabeled"]
    assert [s.about for s in labelled] == evolution.generations[0].population[5:]
    assert {s.label for s in labelled} == {"good", "bad"}
    for suggestion in labelled:
        parent, child = (evolution.candidates[n] for n in (suggestion.about, suggestion.tried_in))
        assert child.parents == [parent.number]
        assert (child.fitness > parent.fitness) == (suggestion.label == "good")


def test_bad_suggestions_reach_crossover_and_memory_and_memory_guides_mutation(bench):
    evolution = bench.run({"evolve.evaluations": 50})
    bad = [f"did harm): {s.text}" for s in evolution.suggestions if s.label == "bad"]
    assert any(line in prompt for line in bad for prompt in bench.prompts("crossover"))
    assert all(line in "".join(bench.prompts("memory")) for line in bad)
    memory = evolution.generations[1].memory
    assert memory.startswith("Idea")
    assert memory in bench.prompts("mutation")[0]
    assert memory in bench.prompts("memory")[1]
    bests = [generation.best for generation in evolution.generations]
    assert bests == sorted(bests)


def test_prompts_give_the_problem_the_slot_the_language_the_note_and_the_fitness(bench):
    bench.run({"evolve.note": "Think steep.", "evolve.evaluations": 2})
    request = bench.requests[0]
    for text in (
        "Guess points on a line.",
        "- x: the place",
        "one short Python function",
        "Think steep.",
    ):
        assert text in request.system
    assert "(fitness +0.00):\n```python\ndef slope(x):" in request.prompt


def test_an_invalid_rule_goes_back_with_its_error(bench):
    bench.answer = lambda request: slope(3 if request.label == "repair" else "steep")
    evolution = bench.run({"evolve.evaluations": 1})
    (prompt,) = bench.prompts("repair")
    assert "return steep * x\n```\nError: line 2: 'steep' is not a parameter" in prompt
    assert (evolution.winner, evolution.best.repair_of) == (2, 1)


@pytest.mark.parametrize("useless", ["I cannot help with that.", slope(1.0)])
def test_barren_generations_do_not_end_the_run_until_patience_does(bench, useless):
    bench.answer = lambda r: useless if r.place[0] < 9 else tinker(r.prompt, str(r.place))
    evolution = bench.run({"evolve.evaluations": 8})
    assert evolution.generations[1].evaluations == 0
    assert evolution.evaluations == 8

    bench.answer = lambda _: useless
    evolution = bench.run(out=bench.folder / "barren")
    assert (len(evolution.generations), evolution.winner) == (5, 0)
    assert evolution.ending == "the evolver found nothing new"
