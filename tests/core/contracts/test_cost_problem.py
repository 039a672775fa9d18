"""What follows from `read`, `size` and `cost`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.costs import Packing, Staffing, Tardiness, solve, table, varied

import heurion
from heurion import InputError, InvalidSolution

TABLE = np.array([[4, 1, 1], [2, 9, 0], [3, 2, 9]])


def test_check_gives_the_cost_as_a_python_number():
    worth = Tardiness().check(TABLE, [1, 0, 2])
    assert (worth, type(worth)) == (9 * 2 + 1 * 4, int)
    assert Packing().check(TABLE, [0]) == 4
    assert Staffing().check(TABLE, [1, 2, 0]) == 1 + 0 + 3


@pytest.mark.parametrize(
    ("problem", "solution", "message"),
    [
        (Tardiness, [0, 1], "each of the 3 items once"),
        (Tardiness, [0, 1, 1], "each of the 3 items once"),
        (Tardiness, [0, 1, 10**30], "numbered from 0 to 2"),
        (Tardiness, [0, 1, 2.0], "whole numbers"),
        (Tardiness, {"order": [0, 1, 2]}, "whole numbers"),
        (Packing, [-1], "numbered from 0 to 2"),
        (Packing, [0, 0], "twice"),
        (Packing, [1], "its violation is 5"),
        (varied(Packing, count=lambda *_: 2), [0], "2 items must be chosen, not 1"),
        (Staffing, [0, 1], "each of 3 items"),
        (Staffing, [0, 1, 3], "groups are numbered from 0 to 2"),
        (varied(Tardiness, cost=lambda *_: np.inf), [0, 1, 2], "cost is infinite"),
    ],
)
def test_a_bad_solution_is_refused_with_its_fault(problem, solution, message):
    with pytest.raises(InvalidSolution, match=message):
        problem().check(TABLE, solution)


@given(st.sampled_from([Tardiness, Packing, Staffing]), st.lists(st.floats(0, 1), min_size=1))
def test_any_keys_give_a_solution_that_survives_both_round_trips(problem, keys):
    problem, instance = problem(), table(len(keys))
    array = problem.from_keys(instance, np.array(keys))
    assert np.array_equal(problem.to_array(instance, problem.to_list(array)), array)
    assert np.array_equal(problem.from_keys(instance, problem.to_keys(instance, array)), array)


def test_features_come_from_the_arrays_with_an_entry_for_each_item():
    problem = varied(Tardiness, size=lambda *_: 3)()
    features = problem.features(
        (np.array([5, 1, 3]), 7, np.ones(3), np.array([[0, 1, 2], [4, 1, 2]]))
    )
    assert features["high data[0]"].tolist() == [1, 0, 0.5]
    assert features["low trend of data[3]"].tolist() == [0, 1, 1]
    assert len(features) == 6
    with pytest.raises(InputError, match=r"needs Tardiness\.features"):
        problem.features("no arrays")


@pytest.mark.parametrize(
    ("cost", "message"),
    [
        (
            lambda table, order: table[99],
            r"test_cost_problem.py, line \d+: Tardiness.cost failed: IndexError",
        ),
        (lambda table, order: None, "must return a number, but returned None"),
        (lambda table, order: np.nan, "must return a number"),
        (lambda table, order: order.sort(), "read-only; change a copy"),
    ],
)
def test_a_faulty_cost_gives_a_message(cost, message):
    with pytest.raises(InputError, match=message):
        solve(varied(Tardiness, cost=cost), TABLE)


def test_an_instance_without_items_is_refused():
    with pytest.raises(InputError, match=r"Tardiness\.size must be a whole number from 1"):
        solve(Tardiness, table(0))


@pytest.mark.parametrize("problem", [Tardiness, Packing, Staffing])
def test_the_conformance_tests_pass(problem):
    from heurion import testing

    given = {"pipeline": {"problem.name": problem.name}, "registry": heurion.Registry([problem])}
    testing.check_solver(instance=table(6), **given)
    testing.check_decoder(instance=table(6), **given)
