"""No bound is above a schedule's value, and each argument reaches the optimum where it should."""

import attrs
import pytest
from support.tiny_shops import all_values, tiny_shop

from heurion.problems.shop import Calendar, Mode, ShopBuilder
from heurion.problems.shop.bound import bounds
from heurion.problems.shop.objectives import MEASURES, Objective

EVERY_MEASURE = Objective.parse(list(MEASURES))
MILLS = ["Mill 1", "Mill 2"]


@pytest.mark.parametrize("seed", range(40))
def test_no_schedule_beats_the_bound_on_any_measure(seed):
    shop = attrs.evolve(tiny_shop(seed), objective=EVERY_MEASURE)
    least = bounds(shop)
    for values in all_values(shop):
        assert all(bound <= value + 1e-9 for bound, value in zip(least, values, strict=True))


def single_steps(modes, objective="makespan", families=None, **job):
    """Returns a builder with one job of one operation for each mode."""
    builder = ShopBuilder(objective)
    for number, mode in enumerate(modes):
        builder.add_job(number, **job)
        builder.add_operation(number, 0, mode, family=families and families[number])
    return builder


@pytest.mark.parametrize(
    ("modes", "makespan"),
    [
        ([Mode(4, MILLS)] * 6 + [Mode(1, "Saw"), Mode(1, "Drill")], 12),
        ([Mode(4, MILLS)] * 5, 12),
        ([Mode(2, ["A", "B"])] * 3 + [Mode(2, ["B", "C"])] * 4 + [Mode(1, "Saw")], 6),
        ([Mode(3, machine, ["Ana", "Bo"]) for machine in "ABCD"], 6),
        ([Mode(5, machine, "Ana", attended=2) for machine in "ABCD"], 8),
    ],
    ids=["twins", "odd one out", "overlapping groups", "a crew", "attended in part"],
)
def test_groups_share_their_work(modes, makespan):
    assert bounds(single_steps(modes).build()) == (makespan,)


def test_closed_time_holds_up_a_group():
    builder = single_steps([Mode(4, MILLS)] * 6)
    for mill in MILLS:
        builder.add_machine(mill, calendar=Calendar(period=24, open=[(0, 8)]))
    assert bounds(builder.build()) == (28,)


def test_each_family_but_the_first_on_each_machine_needs_a_setup():
    builder = single_steps([Mode(1, MILLS)] * 8, ["makespan", "setup_time"], families="aabbccdd")
    for mill in MILLS:
        for before in "abcd":
            for after in "abcd".replace(before, ""):
                builder.add_setup(mill, before, after, 10)
    assert bounds(builder.build()) == (14, 20)


def test_jobs_that_queue_are_late():
    levels = ["weighted_tardiness", "late_jobs", "max_lateness", "flow_time"]
    shop = single_steps([Mode(4, "Saw")] * 3, levels, due=5, weight=2).build()
    assert bounds(shop) == (2 * (3 + 7), 2 * 2, 7, 2 * (4 + 8 + 12))
