"""What the rules see of due dates, calendars and workers, on shops small enough to work out."""

import numpy as np
import pytest

from heurion.problems.shop import After, Calendar, Mode, ShopBuilder
from heurion.problems.shop.dispatching import DISPATCH, MACHINE, dispatch
from heurion.problems.shop.dispatching.slots import FACTS

DAYS = Calendar(period=24, open=[(0, 8)])


def operators_shop():
    """Ana works on the saw until 5. The lathe has to choose between Probe and Other at 1."""
    builder = ShopBuilder()
    builder.add_machine("Lathe", calendar=DAYS)
    builder.add_operation("Busy", 1, Mode(5, "Saw", "Ana"))
    builder.add_job("Other", release=1, due=1000)
    builder.add_operation("Other", 1, Mode(1, "Lathe"))
    builder.add_job("Probe", release=1, due=55, weight=3)
    builder.add_operation("Probe", 1, Mode(4, "Lathe", "Ana"))
    builder.add_operation("Probe", 2, Mode(2))
    return builder.build()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("latest_start", 49),  # four open hours before 53
        ("open_slack", 7 + 8 + 1),
        ("worker_wait", 4),
        ("delay", 4 + 16),  # it also pauses for a night
        ("free_workers", 0),
        ("due", 55),
        ("weight", 3),
        ("order_work", 4),
        ("machine_time_remaining", 4),
    ],
)
def test_the_dispatch_rule_sees(name, value):
    for guess in (value, value + 1):
        text = f"def f(duration, {name}): return -duration if {name} == {guess} else duration"
        plan = dispatch(operators_shop(), DISPATCH.compile(text), MACHINE.builtin("eet"))
        assert (plan.start[2] < plan.start[1]) == (guess == value)


def queue_shop():
    """At 1, Probe can go to A, which is busy until 10 and has three orders waiting, or to B."""
    builder = ShopBuilder()
    builder.add_setup("A", "red", "blue", 7)
    orders = [("red", 10, 0), ("red", 1, 5), ("blue", 2, 500), ("blue", 4, 6)]
    for job, (family, duration, due) in enumerate(orders):
        builder.add_job(job, due=due)
        builder.add_operation(job, 1, Mode(duration, "A"), family=family)
    builder.add_job("Probe", release=1, due=100)
    builder.add_operation("Probe", 1, [Mode(3, "A"), Mode(9, "B")], family="blue")
    return builder.build()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("backlog", 1 + 2 + 4),
        ("urgent_backlog", 1 + 4),
        ("family_backlog", 2 + 4),
        ("first_end", 10 + 7 + 3),
        ("expected_end", 10 + 7 + 7 + 3),
    ],
)
def test_the_machine_rule_sees(name, value):
    shop = queue_shop()
    for guess in (value, value + 1):
        text = f"def f(duration, {name}): return duration if {name} == {guess} else 100 - duration"
        plan = dispatch(shop, DISPATCH.builtin("edd"), MACHINE.compile(text))
        assert (shop.duration[plan.option[-1]] == 3) == (guess == value)


def test_a_part_looks_through_to_the_end_of_its_assembly():
    builder = ShopBuilder()
    builder.add_operation("Shaft", 1, Mode(5, "Lathe"))
    builder.add_operation("Shaft", 2, Mode(100))
    builder.add_job("Pump", due=50)
    builder.add_operation("Pump", 1, Mode(10, "Bench"), after=[After(2, "Shaft")])
    shop = builder.build()
    seen = {name: list(FACTS[name][1](shop)) for name in FACTS if np.ndim(FACTS[name][1](shop))}
    assert seen["operations_remaining"] == [3, 2, 1]
    assert seen["bottleneck_work"] == [10, 10, 0]  # outside work loads no machine
    assert seen["latest_start"] == [-65, -60, 40]
