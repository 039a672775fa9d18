import numpy as np
import pytest
from support.planning import solution

import heurion
from heurion import InputError, InvalidSolution
from heurion.problems.shop import GeneralShop, build_shop
from heurion.problems.shop.display.summary import summarize

ROUTES = {"A": [("M", 2), ("N", 3)], "B": [("N", 1), ("M", 4)]}
ROWS = [("A", 0, "M", 0, 2), ("B", 0, "N", 0, 1), ("A", 1, "N", 2, 5), ("B", 1, "M", 2, 6)]
PLAN = solution(*ROWS)


def resumed(shop, earlier=PLAN, **options):
    """The shop that is left, and each operation's span, after checking that the plan loads back."""
    problem = GeneralShop(**options)
    shop = problem.adopt(shop)
    instance, schedule = problem.resume(shop, earlier)
    makespan = problem.display(instance, np.ravel(problem.check(instance, schedule))[0])
    whole = problem.dump(instance, schedule)
    assert problem.display(shop, problem.check(shop, problem.load(shop, whole))) == makespan
    assert makespan == max(row["end"] for row in whole["operations"])
    rows = whole["operations"]
    return instance, {row["job"] + row["operation"]: (row["start"], row["end"]) for row in rows}


def test_an_unchanged_shop_gets_its_plan_back():
    assert resumed(build_shop(ROUTES))[1] == {f"{j}{o}": (a, b) for j, o, _, a, b in ROWS}


def test_jobs_come_and_go():
    shop, spans = resumed(build_shop({"B": ROUTES["B"], "C": [{"M": 1, "N": 2}]}))
    assert spans == {"B0": (0, 1), "B1": (1, 5), "C0": (1, 3)}
    assert summarize(shop).endswith("2 kept, 1 added, 2 dropped")


def test_an_operation_that_lost_its_machine_does_not_count_as_kept():
    shop, _ = resumed(build_shop({**ROUTES, "A": [("P", 2), ("N", 3)]}))
    assert "3 kept, 1 given another machine or worker; operation" in summarize(shop)
    assert summarize(shop).endswith("cannot run where that plan says")


def test_a_plan_of_another_shop_is_refused():
    with pytest.raises(InvalidSolution, match="none of its operations"):
        resumed(build_shop({"X": [("M", 1)]}))


def test_the_rest_waits_for_the_very_time_of_the_freeze():
    spans = resumed(build_shop({**ROUTES, "C": [("P", 1)]}), freeze=1.5)[1]
    assert (spans["A0"], spans["C0"]) == ((0, 2), (1.5, 2.5))


@pytest.mark.parametrize(("job", "start"), [("B", 12), ("C", 15)])
def test_only_a_setup_that_was_under_way_lies_before_the_freeze(job, start):
    earlier = solution(("A", 0, "M", 0, 1), ("B", 0, "M", 12, 13))
    shop = build_shop({"A": [("M", 1)], job: [("M", 1)]}, setups={("A", job): 5})
    assert resumed(shop, earlier, freeze=10)[1][f"{job}0"][0] == start


def test_the_bound_covers_the_frozen_part():
    remainder, _ = resumed(build_shop(ROUTES), freeze=99)
    assert (remainder.operations, GeneralShop().bound(remainder)[0]) == (0, 6)


def test_a_frozen_start_keeps_decimals_that_the_shop_has_lost():
    earlier = solution(("gone", 0, "M", 0, 0.25), ("A", 0, "M", 0.25, 2.25))
    spans = resumed(build_shop({"A": ROUTES["A"]}), earlier, freeze=1)[1]
    assert spans == {"A0": (0.25, 2.25), "A1": (2.25, 5.25)}


@pytest.mark.parametrize(
    "shop",
    [
        build_shop({**ROUTES, "A": [("N", 2), ("N", 3)]}),
        build_shop({**ROUTES, "A": [("M", 3), ("N", 3)]}),
        build_shop(ROUTES, available={"M": 1}),
    ],
    ids=["another machine", "longer", "not available"],
)
def test_the_past_stands_though_the_shop_says_otherwise(shop):
    assert resumed(shop, freeze=3)[1] == resumed(build_shop(ROUTES))[1]


def test_a_recorded_end_holds():
    overrun = solution(("A", 0, "M", 0, 7), *ROWS[1:2], ("A", 1, "N", 4, 7), ("B", 1, "M", 4, 8))
    spans = resumed(build_shop(ROUTES), overrun, freeze=3)[1]
    assert (spans["A0"], spans["A1"], spans["B1"]) == ((0, 7), (7, 10), (7, 11))


@pytest.mark.parametrize("freeze", [1, 2])
def test_an_operation_that_the_table_has_lengthened_goes_on(freeze):
    spans = resumed(build_shop({**ROUTES, "A": [("M", 5), ("N", 3)]}), freeze=freeze)[1]
    assert (spans["A0"], spans["B1"]) == ((0, 5), (5, 9))


def test_a_running_operation_pauses_for_a_breakdown():
    spans = resumed(build_shop(ROUTES, exceptions=[("M", 3, 10)]), freeze=3)[1]
    assert spans["B1"] == (2, 13)


def pinned(row, start):
    earlier = solution(*ROWS)
    earlier["operations"][row] |= {"start": start, "status": "pinned"}
    return earlier


def test_a_pin_holds_or_is_refused_with_its_cause():
    assert resumed(build_shop(ROUTES), pinned(2, 20))[1]["A1"] == (20, 23)
    with pytest.raises(InputError, match="pinned to 1, but its release and predecessors"):
        resumed(build_shop(ROUTES), pinned(2, 1))


def test_steps_that_were_done_out_of_turn_leave_the_others_in_turn():
    rows = [("A", n, "MNP"[n], 2, status, 1) for n, status in enumerate(["open", "done", "open"])]
    shop = build_shop([("job", "step", "machine", "duration", "status", "wait"), *rows])
    assert resumed(shop)[1] == {"A0": (0, 2), "A2": (2, 4)}


@pytest.mark.parametrize("seed", range(20))
def test_replanning_any_shop_keeps_the_past_and_never_delays_the_rest(seed):
    rng = np.random.default_rng(seed)
    routes = {
        job: [
            {int(m): rng.integers(4) / 2 for m in rng.choice(3, rng.integers(1, 3), replace=False)}
            for _ in range(rng.integers(1, 4))
        ]
        for job in range(5)
    }
    tables = {
        "setups": {(a, b): rng.integers(2) for a in range(4) for b in range(4)},
        "releases": {0: rng.integers(3)},
    }
    problem, before = GeneralShop(), build_shop({j: routes[j] for j in range(4)}, **tables)
    earlier = problem.dump(*problem.resume(before, solution((rng.integers(4), 0, "?", 0, 0))))
    freeze = rng.integers(12) / 2
    _, spans = resumed(build_shop(routes, **tables), earlier, freeze=freeze)
    for row in earlier["operations"]:
        assert spans.pop(row["job"] + row["operation"]) == (row["start"], row["end"])
    assert min(start for start, _ in spans.values()) >= freeze


def test_names_in_a_plan_may_differ_in_capitals_and_width():
    typed = solution(("a", "\uff10", "m", 0, 2), *ROWS[1:])
    assert summarize(resumed(build_shop(ROUTES), typed)[0]).endswith("4 kept")


@pytest.mark.parametrize("solver", ["memetic", "dispatch", "brkga", "ns4s", "cpsat"])
def test_a_shop_whose_steps_are_all_done_needs_no_solver(solver, tmp_path):
    table = tmp_path / "done.csv"
    table.write_text("job,operation,machine,duration,status,start,end\nA,1,M,2,done,0,2\n")
    result = heurion.solve(table, settings={"solver.name": solver})
    assert (result.objective, result.status) == (2, "optimal")
    assert [(row["start"], row["end"]) for row in result.solution["operations"]] == [(0, 2)]


@pytest.mark.parametrize("settings", [{}, {"problem.freeze": 2}])
def test_open_rows_may_have_more_decimals_than_the_frozen_ones(tmp_path, settings):
    shop, plan = tmp_path / "shop.csv", tmp_path / "plan.csv"
    shop.write_text("job,operation,machine,duration,due\nA,1,M,4,20\nB,1,M,3,8\n")
    plan.write_text("job,operation,machine,start,end\nA,1,M,0,4\nB,1,M,5.5,8.5\n")
    assert heurion.check(shop, plan, settings=settings) == 0.5
