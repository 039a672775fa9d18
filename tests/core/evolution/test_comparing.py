import pytest
from support.curve import Inline, slope
from support.evolving import Bench

import heurion
from heurion import InputError
from heurion.evolution import Evolution, compare

VARIANTS = {name: {"evolver.name": name} for name in ("veevo", "sampling", "mutation")}


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setattr("heurion.evolution.comparing.open_workers", Inline)
    return Bench(tmp_path)


def run(bench, **settings):
    pipeline = bench.pipeline() | {"variants": VARIANTS, "run.seeds": [1, 2]}
    settings = {"evolve.evaluations": 4} | {k.replace("_", ".", 1): v for k, v in settings.items()}
    return compare(pipeline, bench.out, settings=settings, registry=bench.registry())


def test_each_variant_and_seed_is_a_whole_evolution_on_shared_instances(bench):
    experiment = run(bench)
    assert [(r.variant, r.seed, r.iterations) for r in experiment.runs] == [
        (variant, seed, 4) for variant in VARIANTS for seed in (1, 2)
    ]
    tests = [Evolution.load(r.path.with_suffix("")).test for r in experiment.runs]
    assert [r.objective for r in experiment.runs] == [test.winner for test in tests]
    assert len({test.start for test in tests[::2]}) == 1 < len({test.start for test in tests})
    assert "mutation" in heurion.report(bench.out).read_text("utf-8")

    bench.requests.clear()
    assert set(map(repr, run(bench, run_seeds=[3]).runs)) > set(map(repr, experiment.runs))
    assert len(bench.requests) == 2 * 4
    with pytest.raises(InputError, match=r"evolve\.evaluations was 4 and is now 5"):
        run(bench, evolve_evaluations=5)


def test_a_starting_rule_that_wins_is_tested_too(bench):
    bench.answer = lambda request: slope(-request.place[1])
    first = run(bench, run_variants="sampling").runs[0]
    assert (first.notes["gain"], first.objective > 10) == (0, True)


def test_a_cap_holds_for_all_evolutions_and_one_that_it_cuts_short_is_no_result(bench):
    with pytest.warns(UserWarning, match="reached a cap"):
        capped = run(bench, llm_max_calls=6)
    assert (len(bench.requests), len(capped.runs), len(capped.failures)) == (6, 3, 3)
    assert len(run(bench).runs) == 6
    assert len(bench.requests) == 4 * 4


def test_evolutions_that_wait_for_replies_are_no_failures(bench):
    with pytest.warns(UserWarning, match="waiting for repl"):
        experiment = run(bench, llm_name="manual", llm_wait=False)
    assert ({r.variant for r in experiment.runs}, experiment.failures) == ({"mutation"}, ())
    assert len(list(bench.out.rglob("all-*.prompt.md"))) == 4
