import numpy as np
import pytest
from support.folders import write_runs

from heurion.experiments import Experiment
from heurion.experiments.comparison import Comparison
from heurion.experiments.logbook import pack, signature
from heurion.reports import advice, convergence, features, pairs, results, trajectories
from heurion.reports.conclusion import conclusion


@pytest.fixture
def compare(tmp_path):
    return lambda runs, **more: Comparison.of(Experiment.load(write_runs(tmp_path, runs, **more)))


@pytest.mark.parametrize(
    ("maximize", "best_known", "row"),
    [
        (False, 80, ["i", 80, "a", 2, 100, 110, 200**0.5, 25, 37.5, 1]),
        (True, 200, ["i", 200, "a", 2, 120, 110, 200**0.5, 40, 45, 1]),
        (False, None, ["i", "a", 2, 100, 110, 200**0.5, 0, 10, 1]),
        (True, -50, ["i", -50, "a", 2, 120, 110, 200**0.5, -340, -320, 1]),
        (False, 0, ["i", 0, "a", 2, 100, 110, 200**0.5, 250 / 3, 275 / 3, 1]),
    ],
)
def test_best_mean_and_gap(compare, maximize, best_known, row):
    runs = [("i", "a", 1, 100), ("i", "a", 2, 120)]
    comparison = compare(runs, maximize=maximize, best_known={"i": best_known})
    assert results.details(comparison).rows == [pytest.approx(row)]


def test_a_variant_gains_nothing_by_failing_on_the_hard_instance(compare, tmp_path):
    runs = [("hard", "a", 1, "crash"), ("hard", "b", 1, 200), ("hard", "c", 1, "crash")]
    runs += [("easy", "a", 1, 102), ("easy", "b", 1, 101), ("easy", "c", 1, "crash")]
    comparison = compare(runs, best_known={"easy": 100, "hard": 100})
    rows = results.summary(comparison, Experiment.load(tmp_path)).rows
    assert [row[:5] for row in rows] == [["a", 1, 1, 0, 2], ["b", 2, 0, 0, 1], ["c", 0, 2, 0, None]]


def test_a_grid_makes_cases_of_the_problem_and_variants_of_the_solver(compare):
    grids = [{"problem.k": k, "solver.elite": elite} for k in (1, 2) for elite in (0.1, 0.2)]
    comparison = compare([("i", "default", 1, 5, {"grid": grid}) for grid in grids])
    assert comparison.variants == ["solver.elite=0.1", "solver.elite=0.2"]
    assert [case.name for case in comparison.cases] == ["i, k=1", "i, k=2"]


def test_seeds_and_grid_values_do_not_count_as_more_instances(compare):
    comparison = compare(
        [
            (instance, variant, seed, 100 - lead * (gain + seed / 10), {"grid": {"problem.k": k}})
            for instance, gain in (("i", 1), ("j", 9))
            for k in range(4)
            for variant, lead in (("a", 0), ("b", 1))
            for seed in range(8)
        ],
        best_known={"i": 100, "j": 100},
    )
    (instances,), (seeds,) = pairs.over_instances(comparison), pairs.over_seeds(comparison)
    assert (instances.paired.size, instances.verdict) == (2, "too few instances")
    assert (seeds.variant, seeds.paired.size, seeds.verdict) == ("b", 8, "better")
    assert [instances.paired.mean, seeds.paired.mean] == pytest.approx([-5.35, -5.35])
    assert [each.holm_wilcoxon for each in pairs.by_case(comparison)] == [8 * 2 / 2**8] * 8


def test_only_seeds_that_both_finished_are_paired(compare):
    runs = [("i", "a", seed, value) for seed, value in enumerate([100, 900, 110])]
    runs += [("i", "b", seed, value) for seed, value in enumerate([101, None, 113])]
    (contrast,) = pairs.over_seeds(compare(runs))
    assert (contrast.paired.losses, contrast.paired.mean) == (2, 2)


def test_a_curve_begins_when_every_run_has_a_solution(compare):
    quick, slow = [[0.001, 1, 140], [0.5, 9, 100]], [[0.1, 1, 120]]
    runs = [("i", "a", 1, 100, {"trace": quick}), ("i", "a", 2, 120, {"trace": slow})]
    (curve,) = convergence.curves(compare(runs))["i"]["data"]["values"]
    assert curve["gap"] == [30, 10, 10]
    assert curve["at"] == pytest.approx([0.1, 0.5, 1], rel=0.04)


def test_a_solver_that_stops_at_once_is_drawn_to_the_end(compare):
    instant = {"trace": [[0.001, 0, 110]], "seconds": 0.001}
    spec = convergence.curves(compare([("i", "a", 1, 100), ("i", "b", 1, 110, instant)]))["i"]
    curve = spec["data"]["values"][1]
    assert (curve["at"], curve["gap"]) == ([0.001, 1], [10, 10])


def test_advice_that_seeds_share_is_listed_and_paid_once(compare):
    more = {
        "advice": {"features": ["x", "y"], "alpha": [0.25, 0.75], "reply": "Hello"},
        "usage": {"calls": 1, "prompt_tokens": 50, "cost": 0.5, "authors": ["m"]},
    }
    more["notes"] = {"shared_advice": "key"}
    runs = [("i", "a", seed, 1, more) for seed in (1, 2, 3)]
    runs += [("j", "a", seed, 1, more | {"notes": {"shared_advice": "other"}}) for seed in (1, 2)]
    given = advice.gather(compare([*runs, ("j", "b", 1, 1, runs[-1][4])]))
    assert advice.table(given).rows[:2] == [[i, "a", "all", "alpha", 0.25, 0.75] for i in "ij"]
    assert advice.costs(advice.usages(given), "Variant").rows == [
        ["a", "m", 2, 100, 0, 1.0],
        ["b", "m", 1, 50, 0, 0.5],
        ["All variants", "m", 2, 100, 0, 1.0],
    ]
    assert advice.texts(given) == {"i: a and 2 more": "reply: Hello"}


def test_trajectories_meet_only_where_solutions_are_alike(compare):
    def run(variant, seed, *firsts):
        marks = (signature(np.arange(first, first + 50)).tobytes().hex() for first in firsts)
        trajectory = list(zip((9, 7), marks, strict=True))
        return (
            "i",
            variant,
            seed,
            7,
            {"notes": {"logbook": {"format": 1, "trajectory": trajectory}}},
        )

    comparison = compare([run("a", 1, 100, 0), run("a", 2, 200, 300), run("b", 1, 400, 0)])
    network = trajectories.cluster(comparison.cases[0], comparison.variants)
    (_, first), (_, second), (variant, third) = network.paths
    assert variant == 1
    assert set(first) & set(third) == {first[-1]}
    assert not set(second) & set(first + third)
    assert [network.objectives[node] for node in first] == [9, 7]


def test_a_run_that_only_comes_close_to_the_best_solution_does_not_end_in_its_node(compare):
    def run(variant, objective):
        marks = (signature(np.arange(first, first + 50)).tobytes().hex() for first in (100, 0))
        logbook = {"format": 1, "trajectory": list(zip((9, objective), marks, strict=True))}
        return "i", variant, 1, objective, {"notes": {"logbook": logbook}}

    comparison = compare([run("weak", 8), run("strong", 7)])
    network = trajectories.cluster(comparison.cases[0], comparison.variants)
    assert [network.objectives[path[-1]] for _, path in network.paths] == [8, 7]
    heading = trajectories.networks(comparison)["i"]["params"][-1]["value"]
    assert heading == ["The best of these runs, 7, was reached by", "1 of 1 runs of strong"]


def test_each_grid_value_and_set_of_features_has_its_own_correlations(compare):
    def run(variant, d, y):
        logbook = {"format": 1, "prior": pack([1, 2, 3])}
        logbook["features"] = {"x": pack([1, 2, 3]), "y": pack(y)}
        more = {"grid": {"problem.d": d}, "advice": {}, "notes": {"logbook": logbook}}
        return "i", variant, 1, 5, more

    runs = [run("a", 1, [2, 4, 6]), run("b", 1, [2, 4, 6])]
    runs += [run("a", 2, [1, 3, 2]), run("b", 2, [3, 2, 1])]
    figures = features.correlations(advice.gather(compare(runs)))
    shown = {name: spec["layer"][1]["data"]["values"][0]["r"] for name, spec in figures.items()}
    assert shown == {"i, d=1: a": 1, "i, d=2: a": 0.5, "i, d=2: b": -1}


STRONG, CLOSE, WEAK = [100] * 6, [99, 102, 99, 103, 98, 104], [110, 111, 112, 113, 114, 115]


@pytest.mark.parametrize(
    ("objectives", "sentence"),
    [
        (
            {"a": WEAK, "b": STRONG, "c": CLOSE},
            "The best variant is “b”, with a mean gap of 0% against 0.833% for “c”. Over the"
            " instances, it is not significantly better than “c”; it is significantly better"
            " than “a”.",
        ),
        (
            {"a": STRONG[:5], "b": WEAK[:5]},
            "The best variant is “a”, with a mean gap of 0% against 12% for “b”. There are too few"
            " instances to tell whether that is significant: the test needs 6, and has 5.",
        ),
        (
            {"a": WEAK, "b": STRONG} | dict.fromkeys("cdefg", CLOSE),
            "The best variant is “b”, with a mean gap of 0% against 0.833% for “c”. Over the"
            " instances, it was not tested against “c”, “d”, “e” and 2 others; it is"
            " significantly better than “a”.",
        ),
        ({"a": STRONG, "b": WEAK, "c": STRONG}, "“a” and “c” tie for the best mean gap, 0%."),
        ({"a": STRONG}, ""),
    ],
)
def test_the_conclusion_names_the_best_variant_and_what_it_beats(compare, objectives, sentence):
    runs = [(f"i{i}", v, 1, value) for v in objectives for i, value in enumerate(objectives[v])]
    comparison = compare(runs, best_known={f"i{i}": 100 for i in range(6)})
    assert conclusion(comparison, pairs.over_instances(comparison), []) == sentence


def test_with_one_instance_the_conclusion_falls_back_on_the_seeds(compare):
    values = {"a": WEAK, "b": STRONG}
    comparison = compare([("i", v, s, x) for v in values for s, x in enumerate(values[v])])
    assert conclusion(comparison, [], pairs.over_seeds(comparison)).endswith(
        "and has 1. Over the seeds, on these cases alone, it is significantly better than “a”."
    )


def test_later_levels_of_the_objective_decide_between_variants_that_tie_on_the_first(compare):
    values = {"a": WEAK, "b": STRONG}
    runs = [(f"i{i}", v, 1, 0, {"levels": [0, x]}) for v in values for i, x in enumerate(values[v])]
    comparison = compare(runs)
    assert conclusion(comparison, pairs.over_instances(comparison), []) == (
        "The best variant is “b”, with a mean gap of 0% against 0% for “a”. The later levels of the"
        " objective break that tie. Over the instances, it is significantly better than “a”."
    )
