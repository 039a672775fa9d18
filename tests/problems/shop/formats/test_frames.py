import attrs
import numpy as np
import pandas as pd
import pytest
from support.planning import rows, setups

from heurion import InputError, Match
from heurion.problems.shop import FlexibleJobShop, SetupJobShop, build_shop, random_shop

TITLES = ["job", "operation", "machine", "duration"]
ROWS = [("A", 0, "Saw", 0.3), ("A", 1, "Lathe", 2), ("A", 1, "Mill", 3), ("B", 0, "Saw", 1)]
FRAME = pd.DataFrame(ROWS, columns=TITLES)


@pytest.mark.parametrize(
    "operations",
    [
        ROWS,
        [TITLES, *ROWS],
        FRAME,
        FRAME.astype({"duration": "float32", "operation": float, "job": "category"}),
        FRAME.convert_dtypes().rename(columns=str.upper).assign(release=pd.NA),
        FRAME.to_dict("records"),
        FRAME.to_dict("list"),
        {"A": [("Saw", 0.1 + 0.2), {"Lathe": 2, "Mill": 3}], "B": [("Saw", 1)]},
        {"A": [[("Saw", 0.3)], [("Lathe", 2), ("Mill", 3)]], "B": [[("Saw", 1)]]},
    ],
)
def test_every_form_gives_the_same_shop(operations):
    assert rows(build_shop(operations)) == ROWS
    assert FlexibleJobShop.recognize(operations) == {"shop": Match.CERTAIN}
    assert rows(FlexibleJobShop().adopt(operations)) == ROWS


def test_routes_in_a_list_or_an_array_count_from_zero():
    routes = [[(0, 3), (1, 2)], [(1, 4), (0, 1)]]
    expected = [(0, 0, 0, 3), (0, 1, 1, 2), (1, 0, 1, 4), (1, 1, 0, 1)]
    assert rows(build_shop(routes)) == rows(build_shop(np.array(routes))) == expected


def test_the_further_tables():
    shop = build_shop(
        FRAME,
        families={"A": "red", "B": "white"},
        setups=[("Saw", "red", "white", 5)],
        releases=pd.Series({"B": 2.5}),
        available={"Mill": 8},
    )
    assert setups(shop) == {("Saw", "red", "white"): 5}
    assert shop.labels.show(shop.opening.job_time).tolist() == [0, 2.5]
    assert shop.labels.show(shop.opening.machine_time).tolist() == [0, 8, 0]


@pytest.mark.parametrize(
    ("operations", "message"),
    [
        ([], "no operations"),
        (3, "expected a data frame"),
        ([("A", 0, "Saw")], r"expected \(job, operation, machine, duration\)"),
        ({"A": [("Saw", 1)], "B": []}, "job 'B' needs a list of operations"),
        ({"A": [("Saw", 1), {}]}, "operation 1 of job 'A' must be"),
        ({"A": [("Saw", -1)]}, "negative"),
        (FRAME.assign(duration=[1, 2, None, 3]), "line 3: the cell under 'duration' is empty"),
        (FRAME.assign(duration=True), "not a number"),
        (FRAME.assign(cost=9), "holds numbers"),
    ],
)
def test_faults_are_refused(operations, message):
    with pytest.raises(InputError, match=message):
        build_shop(operations)


@pytest.mark.parametrize(
    "change",
    [
        {"first_operation": [0, 0, 4]},
        {"first_option": [0, 1, 2, 3, 9]},
        {"machine": [0, 1, 2, 0]},
        {"duration": [1, 1, -1, 1]},
        {"duration": [1, 1, 2**62, 2**62]},
        {"family": [0, 0, 0, 1]},
        {"setup": np.ones((2, 2, 2))},
    ],
)
def test_a_shop_of_raw_arrays_is_validated_too(change):
    with pytest.raises(InputError):
        SetupJobShop().adopt(attrs.evolve(random_shop(1, 2, 2), **change))


@pytest.mark.parametrize("edges", [[(1, 2)], [("a", "b", 1.0)], {1: [2, 3]}, FRAME[["job"]], None])
def test_other_objects_are_not_taken_for_shops(edges):
    assert not any(FlexibleJobShop.recognize(edges).values())
