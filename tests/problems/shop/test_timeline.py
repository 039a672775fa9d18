from itertools import combinations

import attrs
import numpy as np
import pytest
from support.plans import DAY, HOUR, WEEKDAYS, in_order, small_week

from heurion.problems.shop.builder import Mode, ShopBuilder
from heurion.problems.shop.calendars import Calendar
from heurion.problems.shop.display.timeline import Timeline
from heurion.problems.shop.factories import random_factory
from heurion.problems.shop.generator import random_shop


def is_open(calendar, ticks):
    def within(windows, moments):
        return sum((begin <= moments) & (moments < end) for begin, end in [(0, 0), *windows]) > 0

    usual = within(calendar.open, ticks % calendar.period) if calendar.period else True
    return (usual | within(calendar.extra, ticks)) & ~within(calendar.closed, ticks)


def test_a_small_week():
    timeline = Timeline(*small_week())
    assert timeline.heading() == "1 of 2 orders on time"
    assert timeline.worker_end[0] == 9 * HOUR
    assert (timeline.stretches[:3, 1:] / HOUR).tolist() == [[8, 9], [9, 16], [32, 34]]
    assert timeline.setup_start[2] == DAY + 10 * HOUR
    assert timeline.outside_lane.tolist() == [0, 0, 0, 1, 0]
    assert (timeline.closed(1) / HOUR).tolist() == [[0, 8], [16, 32], [40, 56]]
    assert not len(timeline.critical_path)


@pytest.mark.parametrize(("on_shifts", "off_hours"), [(2, []), (3, [[0, 8], [16, 32]])])
def test_one_machine_that_never_closes_does_not_end_the_off_hours(on_shifts, off_hours):
    builder = ShopBuilder()
    for machine in range(on_shifts):
        builder.add_machine(machine, calendar=WEEKDAYS)
    builder.add_operation("A", 1, Mode(35 * HOUR, "Oven"))
    assert (Timeline(*in_order(builder.build())).off_hours() / HOUR).tolist() == off_hours


@pytest.mark.parametrize("seed", range(3))
def test_stretches_and_setups_agree_with_counting_open_ticks(seed):
    shop, schedule = in_order(random_factory(seed, 15, crews=True))
    timeline = Timeline(shop, schedule)
    operation, begin, end = timeline.stretches.T
    assert np.array_equal(np.bincount(operation, end - begin), shop.duration[schedule.option])
    for each in np.flatnonzero(timeline.machine >= 0):
        calendar = shop.calendars[shop.machine_calendar[timeline.machine[each]]]
        for first, stop in timeline.stretches[operation == each, 1:]:
            assert is_open(calendar, np.arange(first, stop)).all()
        setup = is_open(calendar, np.arange(timeline.setup_start[each], schedule.start[each]))
        assert setup.sum() == timeline.setup[each]
        assert setup[:1].all()


def test_operations_that_overlap_get_the_fewest_lanes():
    builder, rng = ShopBuilder(), np.random.default_rng(0)
    for step, (release, duration) in enumerate(rng.integers(1, 20, (30, 2)).tolist()):
        builder.add_operation("A", step, Mode(duration), after=[], release=release)
    timeline = Timeline(*in_order(builder.build()))
    start, end, lane = timeline.start, timeline.end, timeline.job_lane
    for a, b in combinations(range(30), 2):
        assert lane[a] != lane[b] or end[a] <= start[b] or end[b] <= start[a]
    assert lane.max() + 1 == max(((start <= tick) & (tick < end)).sum() for tick in start)


@pytest.mark.parametrize("seed", range(10))
def test_lengthening_the_critical_operations_delays_the_end(seed):
    shop, schedule = in_order(random_shop(seed, 6, 4, longest=5, longest_setup=3 * (seed % 2)))
    path = Timeline(shop, schedule).critical_path
    assert schedule.start[path[0]] == 0
    duration = shop.duration.copy()
    duration[schedule.option[path]] += 1000
    _, longer = in_order(attrs.evolve(shop, duration=duration))
    assert longer.end.max() == schedule.end.max() + 1000 * len(path)


def test_a_calendar_that_changes_too_often_is_not_spelt_out():
    builder = ShopBuilder()
    builder.add_machine("M", calendar=Calendar(period=2, open=[(0, 1)]))
    builder.add_operation("A", 1, Mode(10**9, "M"))
    timeline = Timeline(*in_order(builder.build()))
    assert timeline.stretches.tolist() == [[0, 0, 2 * 10**9 - 1]]
    assert "change too often to be drawn" in timeline.subheading()
