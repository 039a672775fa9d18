from itertools import combinations, pairwise

import attrs
import numpy as np
import pytest
from support.odd_shops import makespan
from support.planning import WORKSHOP, read, solution

from heurion import InputError, InvalidSolution
from heurion.problems.shop import Schedule, SetupJobShop, build_shop, random_shop
from heurion.problems.shop.model import Boundary
from heurion.problems.shop.objectives import Objective

PROBLEM = SetupJobShop()
PLAN = [
    ("B", 1, "Saw", 0, 1.5),
    ("B", 2, "Paint", 1.5, 3.5),
    ("A", 1, "Saw", 2, 4),
    ("C", 1, "Saw", 4, 6),
    ("A", 2, "Paint", 4.5, 7.5),
    ("C", 2, "Paint", 7.5, 8.5),
]


def value(shop, data):
    return PROBLEM.display(shop, PROBLEM.check(shop, PROBLEM.load(shop, data)))


def test_a_valid_plan_is_scored_in_any_listing_and_dumped_by_start():
    shop = read(WORKSHOP)
    assert value(shop, solution(*PLAN[::-1])) == 8.5
    assert PROBLEM.dump(shop, PROBLEM.load(shop, solution(*PLAN[::-1]))) == solution(*PLAN)


@pytest.mark.parametrize(
    ("row", "record", "message"),
    [
        (1, ("B", 2, "Paint", 1, 3), "operation 1 of that job ends at 1.5"),
        (3, ("C", 1, "Saw", 3.5, 5.5), "its job is released at 4"),
        (
            4,
            ("A", 2, "Paint", 4, 7),
            "the setup of machine 'Paint' takes 1.0 of open time from 3.5",
        ),
        (5, ("C", 2, "Paint", 7, 8), "is on operation 2 of job 'A' until 7.5"),
        (5, ("C", 2, "Paint", 7.5, 8), "but takes 1"),
        (5, ("C", 2, "Saw", 7.5, 8.5), "cannot run on machine 'Saw'"),
        (5, ("D", 2, "Paint", 7.5, 8.5), "does not exist"),
        (5, PLAN[0], "listed more than once"),
        (5, None, "operation 2 of job 'C' is missing"),
        (5, ("C", 2, "Paint", float("nan"), 8), "has nan for a time"),
        (5, ("C", 2, "Paint", "7.5", 10**400), "for a time"),
    ],
)
def test_each_fault_is_named(row, record, message):
    records = filter(None, [*PLAN[:row], record, *PLAN[row + 1 :]])
    with pytest.raises(InvalidSolution, match=message):
        value(read(WORKSHOP), solution(*records))


@pytest.mark.parametrize("data", [None, [], {"operations": 3}, {"operations": [{"job": 0}]}])
def test_other_data_is_no_schedule(data):
    with pytest.raises(InvalidSolution, match="a schedule is a list"):
        value(read(WORKSHOP), data)


def test_an_operation_of_no_duration_takes_its_turn():
    shop = build_shop([[("M", 0)], [("M", 0)], [("M", 4)]], setups={(1, 0): 3})
    first, second, long = (0, 0, "M", 0, 0), (1, 0, "M", 0, 0), (2, 0, "M", 0, 4)
    assert value(shop, solution(long, first, second)) == 4
    for records in ([second, first, long], [first, long, (1, 0, "M", 2, 2)]):
        with pytest.raises(InvalidSolution):
            value(shop, solution(*records))


def is_feasible(shop, order, option, start):
    end = start + shop.duration[option]
    for before, after in combinations(order, 2):
        if shop.job[before] == shop.job[after] and (before > after or end[before] > start[after]):
            return False
    for machine in range(shop.machines):
        queue = [o for o in order if shop.machine[option[o]] == machine]
        frees = [shop.opening.machine_time[machine], *end[queue]]
        families = pairwise([shop.opening.machine_family[machine], *shop.family[queue]])
        for operation, free, (a, b) in zip(queue, frees, families, strict=False):
            if start[operation] < free + shop.setup[machine, a, b]:
                return False
    return all(start >= shop.opening.job_time[shop.job])


def test_the_checker_agrees_with_the_definition():
    rng, verdicts = np.random.default_rng(1), []
    for _ in range(600):
        shop = random_shop(rng, 2, 2, longest=2, flexibility=2, longest_setup=2)
        shop = attrs.evolve(shop, opening=Boundary(*rng.integers(0, 3, (3, 2))))
        option, start = (
            rng.integers(shop.first_option[:-1], shop.first_option[1:]),
            rng.integers(0, 12, 4),
        )
        order = np.argsort(start) if rng.random() < 0.9 else rng.permutation(4)
        schedule = Schedule(order, option, start, start + shop.duration[option])
        verdicts.append(is_feasible(shop, order, option, start))
        if verdicts[-1]:
            assert makespan(shop, schedule) == max(start + shop.duration[option])
        else:
            with pytest.raises(InvalidSolution):
                makespan(shop, schedule)
    assert 10 < sum(verdicts) < 590


def test_a_level_is_read_as_it_is_printed():
    objective = Objective.parse("1000000 * late_jobs + flow_time+setup_time")
    assert str(objective) == "1e+06 * late_jobs + flow_time + setup_time"
    assert Objective.parse(str(objective)) == objective


def test_a_level_that_names_a_measure_twice_is_refused():
    with pytest.raises(InputError, match="names a measure twice"):
        Objective.parse("5 * setup_time + makespan + setup_time")
