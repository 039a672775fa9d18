import shutil
from pathlib import Path

import pytest
from scipy import stats
from support import curve
from support.curve import Inline, slope
from support.evolving import Bench
from support.mock_llm import MockLLM, Raw

import heurion
from heurion import HeurionError, InputError, Reply
from heurion.batch.statistics import margin
from heurion.evolution import Evolution


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def sample(bench, replies, **settings):
    """An evolution of nothing but these first samples."""
    base = {"evolver.initial": len(replies), "evolver.repairs": 0, "evolve.patience": 1}
    bench.answer = lambda r: replies[r.place[1] - 1] if r.label == "initialization" else "?"
    return bench.run(base | {f"evolve.{key}": value for key, value in settings.items()})


def course(evolution):
    return [(c.text, c.parents, c.status, c.fitness) for c in evolution.candidates], evolution.test


def test_the_winner_beats_the_starting_rule_and_serves_a_later_pipeline(bench):
    evolution = bench.run()
    assert evolution.evaluations == 30
    assert evolution.test.verdict == "better"
    assert 0 < evolution.test.low < evolution.test.gain < evolution.test.high
    assert Evolution.load(bench.out).to_json() == evolution.to_json()
    assert evolution.lineage(evolution.best)[-1] is evolution.best
    assert evolution.memory in (bench.out / "journal.txt").read_text()

    (bench.folder / "line.txt").write_text("0.5 1 1.5")
    before, after = (
        heurion.solve(
            bench.folder / "line.txt",
            pipeline=bench.pipeline(),
            settings={"rules.slope": rule},
            registry=bench.registry(),
        ).objective
        for rule in (None, str(bench.out / "best.py"))
    )
    assert after < before - 2


def test_a_starting_rule_that_is_not_beaten_stays(bench):
    evolution = sample(bench, [slope(0.5), slope(-1)])
    assert (evolution.winner, evolution.test) == (0, None)
    assert "No better" in evolution.verdict
    assert "1.0 * x" in (bench.out / "best.py").read_text()


def test_a_gain_within_the_noise_is_no_better(bench):
    for name, points in {"a": "1", "b": "2", "c": "1.5", "d": "2.5", "e": "1 1", "f": "-1"}.items():
        (bench.folder / f"{name}.txt").write_text(points)
    files = {"train": "[ab]", "validation": "[cd]", "test": "[ef]"}
    files = {split: str(bench.folder / f"{names}.txt") for split, names in files.items()}
    evolution = sample(bench, ["return 2 * abs(x)"], **files)
    assert evolution.best.validation > 5
    assert evolution.test.verdict == "no better"
    with pytest.raises(InputError, match=r"evolve\.test: .*a\.txt is in evolve\.train already"):
        sample(bench, [slope(2)], **files | {"test": files["train"]}, evaluations=1)


def test_the_interval_is_students():
    values = [1.0, 2.5, 0.3, 4.0, 2.2]
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert margin(values, 0.975) == pytest.approx((high - low) / 2)


def test_all_candidates_meet_the_same_noise_and_pay_for_their_cost(bench):
    evolution = sample(bench, [slope(2), "return 2 * x + 0 * exp(x)"], charge=0.01)
    plain, padded = evolution.candidates[1:3]
    assert plain.gains == padded.gains
    assert plain.fitness - padded.fitness == pytest.approx(0.01 * 12)
    assert evolution.best is plain


def test_clear_losers_run_on_few_instances(bench):
    winner, loser = sample(bench, [slope(3), slope(-9)]).candidates[1:3]
    assert (winner.status, len(winner.gains)) == ("evaluated", 16)
    assert (loser.status, len(loser.gains)) == ("dropped", 4)


def test_no_evaluation_is_spent_on_a_duplicate_or_a_faulty_rule(bench):
    renamed = "def f(x):\n    y = 2 * x  # twice\n    return y"
    cut = Reply("def slope(x):\n    return 3", ending="length")
    replies = [slope(2), renamed, slope(1.0), "return open(x)", cut, slope(1e9)]
    evolution = sample(bench, replies)
    _, _, copy, seed, *faulty = evolution.candidates[:7]
    assert evolution.evaluations == 1
    assert (copy.same_as, seed.same_as) == (1, 0)
    causes = ["line 2: unknown function 'open'", "truncated", "off the scale"]
    assert all(cause in c.error for cause, c in zip(causes, faulty, strict=True))


def test_a_model_whose_every_reply_is_cut_off_ends_the_run(bench):
    bench.answer = lambda _: Reply("def", ending="length")
    with pytest.raises(HeurionError, match="truncated"):
        bench.run()


def test_slots_evolve_together_and_each_gets_a_file(bench):
    replies = [slope(3), f"{slope(3)}\n```python\ndef offset():\n    return 1\n```"]
    evolution = sample(bench, replies, slots=["slope", "offset"])
    assert "return 0" in evolution.candidates[1].code["offset"]
    assert evolution.winner == 2
    assert (bench.out / "rules/offset.py").read_text().endswith("def offset():\n    return 1\n")
    assert "3 * x" in (bench.out / "rules/slope.py").read_text()


def test_a_score_acts_through_an_advisor_and_gains_count_upward_when_maximizing(bench):
    bench.answer = lambda r: ["return (value / weight) ** 2", "return weight"][r.place[1] - 1]
    evolve = {"evaluations": 2, "train": 3, "validation": 3, "test": 4}
    pipeline = {"problem.name": "knapsack", "llm.name": "bench", "budget.iterations": 2}
    evolution = bench.run(pipeline=pipeline | {"evolve": evolve})
    assert evolution.candidates[2].fitness < 0 < evolution.candidates[1].fitness
    assert evolution.test.winner > evolution.test.start


def test_resuming_repeats_no_call_and_no_run(bench):
    first = bench.run()
    bench.requests.clear()
    Inline.calls = 0
    assert course(bench.run()) == course(first)
    assert (bench.requests, Inline.calls) == ([], 0)


def test_a_cap_ends_with_a_winner_and_raising_it_goes_on(bench):
    capped = bench.run({"llm.max_calls": 22})
    assert "max_calls" in capped.ending
    assert capped.test.verdict == "better"
    resumed = bench.run()
    assert len(bench.requests) == resumed.usage["calls"]
    assert course(resumed) == course(bench.run(out=bench.folder / "whole"))


def test_a_torn_line_costs_only_its_own_runs(bench):
    first, log = bench.run(), bench.out / "evaluations.jsonl"
    log.write_bytes(log.read_bytes()[:-9])
    Inline.calls = 0
    assert course(bench.run()) == course(bench.run()) == course(first)
    assert 1 <= Inline.calls <= 2


def test_a_record_replays_with_any_number_of_workers(bench):
    first = bench.run()
    replay = {"llm.name": "replay", "llm.record": bench.out / "llm/replies.jsonl"}
    assert course(bench.run(replay, out=bench.folder / "again", jobs=3)) == course(first)

    (stored := bench.folder / "stored").mkdir()
    shutil.copy(bench.out / "evaluations.jsonl", stored)
    Inline.calls = 0
    assert course(bench.run(replay, out=stored)) == course(first)
    assert Inline.calls == 0


def test_a_folder_of_other_work_is_left_alone(bench):
    sample(bench, [slope(2)])
    best = (bench.out / "best.py").read_text()
    with pytest.raises(InputError, match=r"evolve\.seed was 1 and is now 2"):
        sample(bench, [slope(2)], seed=2)
    (bench.out / "evolution.json").unlink()
    with pytest.raises(InputError, match=r"best\.py is not from an evolution"):
        bench.run()
    assert (bench.out / "best.py").read_text() == best


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"problem.instances": "*.txt"}, "set evolve.train"),
        ({"evolve.slots": []}, "must name one or more of slope, offset"),
        ({"evolve.slots": "slop"}, "did you mean 'slope'"),
        ({"evolve.evaluation": 5}, "did you mean 'evolve.evaluations'"),
        ({"evolve.train": 1}, "at least 2 instances"),
        ({"evolve.test": "nothing/*"}, "no file matches"),
        ({"evolver.method": "eoh"}, "'veevo' or 'unverified' or 'reevo'"),
    ],
)
def test_bad_settings_are_named_before_anything_is_written(bench, settings, message):
    with pytest.raises(InputError, match=message):
        bench.run(settings)
    assert not bench.out.exists()


def test_a_budget_of_time_alone_is_refused(bench):
    with pytest.raises(InputError, match=r"budget\.iterations is required"):
        bench.run(pipeline={"problem.name": "knapsack", "budget.time": 1})


def test_stored_results_do_not_pass_for_those_of_edited_files(bench, monkeypatch):
    for name, points in {"a": "1", "b": "2"}.items():
        (bench.folder / f"{name}.txt").write_text(points)
    train = str(bench.folder / "[ab].txt")
    sample(bench, [slope(2)], train=train)
    (bench.folder / "b.txt").write_text("3")
    with pytest.raises(InputError, match=r"evolve\.train_files was"):
        sample(bench, [slope(2)], train=train)

    (bench.folder / "b.txt").write_text("2")
    edited = bench.folder / "curve.py"
    edited.write_text(Path(curve.__file__).read_text() + "# edited")
    monkeypatch.setattr(curve, "__file__", str(edited))
    with pytest.raises(InputError, match=r"the problem's plugin file has changed"):
        sample(bench, [slope(2)], train=train)


def test_a_file_that_an_option_names_travels_to_the_workers_and_counts_by_content(bench):
    for number in range(6):
        rows = f"job,operation,machine,duration\nA,1,M,{number + 1}\nB,1,M,2\n"
        (bench.folder / f"shop{number}.csv").write_text(rows)
    (jobs := bench.folder / "jobs.csv").write_text("job,release\nA,50\n")
    files = {"train": "[01]", "validation": "[23]", "test": "[45]"}
    pipeline = {
        "problem": {"name": "jsp", "jobs": str(jobs)},
        "solver.name": "dispatch",
        "budget.iterations": 1,
        "llm.name": "bench",
        "evolve": {split: str(bench.folder / f"shop{n}.csv") for split, n in files.items()},
    }
    settings = {"evolve.slots": "dispatch", "evolve.evaluations": 1}
    bench.answer = lambda request: "def dispatch(duration): return 3 * duration + 1"
    evolution = bench.run(settings, pipeline, watch=lambda *_: jobs.unlink(missing_ok=True))
    assert evolution.candidates[1].status == "evaluated"
    jobs.write_text("job,release\nA,60\n")
    with pytest.raises(InputError, match=r"problem\.jobs has changed"):
        bench.run(settings, pipeline)


def test_control_characters_in_replies_reach_no_file_that_people_read(bench):
    def answer(request):
        text = curve.tinker(request.prompt, str(request.place))
        return text.replace("* x", "* x  # \x1b[2J\u202e").replace("Idea", "\x1b]0;Idea\x07")

    bench.answer = answer
    assert bench.run().winner
    for name in ("journal.txt", "best.py"):
        assert (bench.out / name).read_text("utf-8").replace("\n", "").isprintable()


def test_a_record_replays_after_a_docstring_is_reworded_and_a_slot_gains_an_input(
    bench, monkeypatch
):
    bench.answer = lambda r: (
        "return z * x" if r.place == (1, 1) else curve.tinker(r.prompt, str(r.place))
    )
    first = bench.run()
    assert first.candidates[1].status == "invalid"
    text = Path(curve.__file__).read_text().replace("Guess points", "Find points")
    (edited := bench.folder / "curve.py").write_text(text.replace('{"x":', '{"z": "new", "x":'))
    monkeypatch.setattr(curve, "__file__", str(edited))
    replay = {"llm.name": "replay", "llm.record": bench.out / "llm/replies.jsonl"}
    assert course(bench.run(replay, out=bench.folder / "again")) == course(first)


def test_a_prompt_that_the_provider_refuses_costs_one_candidate(bench):
    def model(prompt):
        if len(mock.received) == 2:
            return Raw({"error": {"code": "invalid_prompt", "message": "flagged"}}, 400)
        return curve.tinker(prompt, str(len(mock.received)))

    with MockLLM(model) as mock:
        pipeline = bench.pipeline() | {"llm": mock.table | {"concurrency": 1}}
        first, resumed = (bench.run({"evolve.evaluations": 4}, pipeline) for _ in range(2))
    assert "flagged" in first.candidates[2].error
    assert (first.evaluations, course(resumed)) == (4, course(first))
    assert resumed.usage["cached"] == first.usage["calls"]
