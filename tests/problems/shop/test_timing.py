"""The timing rule and the checker against a clock that ticks one unit at a time."""

import numpy as np
import pytest

from heurion import InputError
from heurion.problems.shop import Calendar, Mode, Schedule, ShopBuilder
from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import NEVER, indices, times
from heurion.problems.shop.calendars import open_windows
from heurion.problems.shop.checker import faults


def random_calendar(rng):
    def windows(count, span):
        begins = rng.integers(0, span, rng.integers(count + 1))
        return [(begin, begin + rng.integers(1, 7)) for begin in begins]

    exceptions = {"closed": windows(2, 40), "extra": windows(2, 40)}
    if rng.random() < 0.2:
        return Calendar(**exceptions)
    period = int(rng.choice([6, 8, 12]))
    return Calendar(period=period, open=[(0, 2), *windows(2, period)], **exceptions)


def is_open(calendar, tick):
    def within(windows, moment):
        return any(begin <= moment < end for begin, end in windows)

    period = calendar.period
    usually = not period or any(within(calendar.open, tick % period + k * period) for k in (0, 1))
    return (usually or within(calendar.extra, tick)) and not within(calendar.closed, tick)


def ticking(machine, worker, duration, attended, pause, ready):
    """The start, the end and the worker's end, or None if the operation never fits."""
    for begin in range(ready, ready + 150):
        worked, tick = [], begin
        while len(worked) < duration:
            if is_open(machine, tick) and (len(worked) >= attended or is_open(worker, tick)):
                worked.append(tick)
            tick += 1
        if pause or tick - worked[0] == duration:
            return [worked[0], tick, worked[attended - 1] + 1]
    return None


def one_operation(machine, worker, duration, attended, pause):
    builder = ShopBuilder()
    builder.add_machine("M", calendar=machine)
    builder.add_worker("W", calendar=worker)
    builder.add_operation("A", 1, Mode(duration, "M", "W", attended), pause=pause)
    return builder.build()


@pytest.mark.parametrize("seed", range(150))
def test_spans_are_those_of_a_ticking_clock_and_pass_the_checker(seed):
    rng = np.random.default_rng(seed)
    duration, pause = int(rng.choice([1, 2, 3, 5, 400])), bool(rng.random() < 0.7)
    duration = duration if pause else min(duration, 5)
    case = random_calendar(rng), random_calendar(rng), duration, rng.integers(duration) + 1, pause
    if ticking(*case, 0) is None:
        with pytest.raises(InputError, match="may not pause"):
            one_operation(*case)
        return
    shop = one_operation(*case)
    for ready in (*rng.integers(0, 60, 4).tolist(), 10**9 + seed):
        span = Timing(shop).spans(indices([0]), indices([0]), times([ready]))[0].tolist()
        if (expected := ticking(*case, ready)) is None:
            assert span[0] >= NEVER
            continue
        assert span == expected
        assert not faults(shop, Schedule([0], [0], span[:1], span[1:2], [0]))
        assert faults(shop, Schedule([0], [0], span[:1], [span[1] - 1], [0]))


@pytest.mark.parametrize("seed", range(20))
def test_open_windows_hold_the_ticks_at_which_all_are_open(seed):
    rng = np.random.default_rng(seed)
    calendars = [random_calendar(rng) for _ in range(2)]
    ticks = [t for begin, end in open_windows(calendars, 70, -9) for t in range(begin, end)]
    assert ticks == [t for t in range(-9, 70) if all(is_open(each, t) for each in calendars)]


def test_a_machine_that_is_closed_for_ages_needs_few_windows():
    calendar = Calendar(period=10, open=[(0, 5)], closed=[(12, 10**12)])
    shop = one_operation(calendar, Calendar(), 8, 8, True)
    assert len(shop.hours.windows) < 300
    span = Timing(shop).spans(indices([0]), indices([0]), times([0]))
    assert span[0, 1] == 10**12 + 1
