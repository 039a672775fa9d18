import numpy as np
import pytest
from support.planning import solution

from heurion import InvalidSolution
from heurion.problems.shop import SetupJobShop, build_shop
from heurion.problems.shop.summary import summarize

ROUTES = {"A": [("M", 2), ("N", 3)], "B": [("N", 1), ("M", 4)]}
PLAN = solution(("A", 0, "M", 0, 2), ("B", 0, "N", 0, 1), ("A", 1, "N", 2, 5), ("B", 1, "M", 2, 6))


def resumed(shop, earlier=PLAN, freeze=None):
    problem = SetupJobShop(freeze=freeze)
    instance, schedule = problem.resume(shop, earlier)
    objective = problem.display(instance, problem.check(instance, schedule))
    whole = problem.dump(instance, schedule)
    assert problem.display(shop, problem.check(shop, problem.load(shop, whole))) == objective
    assert objective == max(entry["end"] for entry in whole["operations"])
    starts = {(entry["job"], entry["operation"]): entry["start"] for entry in whole["operations"]}
    return instance, starts


def test_an_unchanged_shop_gets_its_plan_back():
    assert resumed(build_shop(ROUTES))[1] == {("A", 0): 0, ("B", 0): 0, ("A", 1): 2, ("B", 1): 2}


def test_jobs_come_and_go():
    shop, starts = resumed(build_shop({"B": ROUTES["B"], "C": [{"M": 1, "N": 2}]}))
    assert starts == {("B", 0): 0, ("B", 1): 1, ("C", 0): 1}
    assert summarize(shop).endswith("2 kept, 1 added, 2 dropped")


def test_an_operation_that_lost_its_machine_does_not_count_as_kept():
    shop, _ = resumed(build_shop({**ROUTES, "A": [("P", 2), ("N", 3)]}))
    assert summarize(shop).endswith("3 kept, 1 given another machine")


def test_frozen_operations_stay_and_the_rest_waits():
    _, starts = resumed(build_shop({**ROUTES, "C": [("P", 1)]}), freeze=1.5)
    assert starts == {("A", 0): 0, ("B", 0): 0, ("A", 1): 2, ("B", 1): 2, ("C", 0): 2}


@pytest.mark.parametrize(("job", "start"), [("B", 12), ("C", 15)])
def test_only_a_setup_that_was_under_way_lies_before_the_freeze(job, start):
    earlier = solution(("A", 0, "M", 0, 1), ("B", 0, "M", 12, 13))
    routes = {"A": [("M", 1)], job: [("M", 1)]}
    assert resumed(build_shop(routes, setups={("A", job): 5}), earlier, 10)[1][job, 0] == start


def test_the_bound_covers_the_frozen_part():
    remainder, _ = resumed(build_shop(ROUTES), freeze=99)
    assert (remainder.operations, SetupJobShop().bound(remainder)) == (0, 6)


def test_a_frozen_start_keeps_decimals_that_the_shop_has_lost():
    earlier = solution(("gone", 0, "M", 0, 0.25), ("A", 0, "M", 0.25, 2.25))
    assert resumed(build_shop({"A": ROUTES["A"]}), earlier, 1)[1] == {
        ("A", 0): 0.25,
        ("A", 1): 2.25,
    }


@pytest.mark.parametrize(
    ("shop", "message"),
    [
        (build_shop({"X": [("M", 1)]}), "none of its operations"),
        (build_shop({**ROUTES, "A": [("P", 2), ("N", 3)]}), "its machine can no longer process it"),
        (build_shop([("A", -1, "M", 1), ("A", 0, "M", 2)]), "the operation before it in its job"),
        (build_shop(ROUTES, available={"M": 1}), "machine 'M' is only free from 1"),
    ],
)
def test_a_past_that_contradicts_the_shop_is_refused(shop, message):
    with pytest.raises(InvalidSolution, match=message):
        resumed(shop, freeze=1)


@pytest.mark.parametrize("seed", range(30))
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
    problem, before = SetupJobShop(), build_shop({j: routes[j] for j in range(4)}, **tables)
    earlier = problem.dump(*problem.resume(before, solution((rng.integers(4), 0, "?", 0, 0))))
    freeze = rng.integers(12) / 2
    _, starts = resumed(build_shop(routes, **tables), earlier, freeze)
    for entry in earlier["operations"]:
        assert starts.pop((entry["job"], entry["operation"])) == entry["start"]
    assert min(starts.values()) >= freeze
