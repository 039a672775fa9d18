"""Calendars as CP-SAT can take them: for each operation, ways to do it that have fixed lengths."""

from typing import Any, NamedTuple

import attrs
import numpy as np

from heurion.problems.shop._timing import Timing
from heurion.problems.shop.arrays import NEVER, NONE, Indices, Times, indices, times
from heurion.problems.shop.calendars import open_windows
from heurion.problems.shop.feasibility import ways as staffed
from heurion.problems.shop.model import Shop

Expression = Any
"""A variable, a literal, a linear expression or a constant. OR-Tools has no type for them all."""

MAX_RANGES = 300_000
"""The most ranges of starts, over all options and workers."""


class TooLarge(Exception):
    """The shop has no model of a useful size. The message says why."""


class Way(NamedTuple):
    """An option and a worker, started at a time from which the pauses add up to the same."""

    option: int
    worker: int
    length: int
    """The time from the start to the end, pauses included."""
    attended: int
    """The time from the start until the worker may leave."""


def list_ways(shop: Shop, horizon: int) -> list[dict[Way, list[list[int]]]]:
    """Returns each operation's ways, with the ranges `[first, last]` in which each may start.

    Starts in closed time are left out, since waiting for the opening is never worse.
    """
    option, worker = staffed(shop, indices(np.arange(shop.options)))
    pair, first, last = _open_ranges(shop, option, worker, horizon)
    # Operations that may not pause are timed like the others, and keep the ways with no pause.
    timing = Timing(attrs.evolve(shop, unbroken=np.zeros(shop.operations, bool)))

    def lengths(pair: Indices, start: Times) -> Times:
        return timing.spans(option[pair], worker[pair], start)[:, 1:] - start[:, None]

    rows: list[list[int]] = []
    while len(pair):
        # A later start in a window pauses no less, so equal lengths at both ends hold between.
        at_first = lengths(pair, first)
        even = (at_first == lengths(pair, last)).all(axis=1)
        rows += np.column_stack([pair, first, last, at_first])[even].tolist()
        pair, first, last = pair[~even], first[~even], last[~even]
        if len(rows) > 10 * MAX_RANGES:
            raise TooLarge("its operations can pause in too many ways")
        middle = (first + last) // 2
        pair, first, last = np.tile(pair, 2), np.append(first, middle + 1), np.append(middle, last)

    found: list[dict[Way, list[list[int]]]] = [{} for _ in range(shop.operations)]
    for index, low, high, length, attended in sorted(rows):
        way = Way(int(option[index]), int(worker[index]), length, attended)
        op, high = shop.owner[way.option], min(high, horizon - length)
        if low <= high and not (shop.unbroken[op] and length > shop.duration[way.option]):
            found[op].setdefault(way, []).append([low, high])
    return found


def serial_horizon(shop: Shop) -> int:
    """Returns a time by which every schedule without needless waiting has ended.

    It lets the slowest operation, with the longest setup and lag, run as often as there are
    operations.
    """
    option, worker = staffed(shop, indices(np.arange(shop.options)))
    timing = Timing(attrs.evolve(shop, pin=np.full(shop.operations, NONE)))
    opening = np.concatenate([shop.opening.machine_time, shop.opening.worker_time])
    wait = int(shop.precedence.lag.max(initial=0))
    longest_setup = shop.setup.max(axis=(1, 2), initial=0).tolist()
    # Once all exceptions are past, an operation that finds no open time never will.
    now = int(opening.max(initial=max(shop.earliest.max(), shop.hours.cycles["begin"].max())))
    for _ in range(shop.operations):
        set_up = [
            _after_setup(shop, m, now, setup) for m, setup in enumerate(longest_setup) if setup
        ]
        now = max([now + wait, *set_up])
        ends = timing.spans(option, worker, np.full(len(option), now))[:, 1]
        now = int(ends.max(where=ends < NEVER, initial=now))
    return now


def _after_setup(shop: Shop, machine: int, begin: int, setup: int) -> int:
    """Returns a time by which a setup has ended, in a calendar that has no more exceptions."""
    cycle = shop.hours.cycles[shop.hours.machine_cycle[machine]]
    if not cycle["period"]:
        return begin + setup
    calendar = shop.calendars[shop.setup_calendar[machine]]
    assert calendar.period
    per_period = cycle["worked_per_period"] // (cycle["period"] // calendar.period)
    return begin + int(-(-setup // per_period) * calendar.period)


def _open_ranges(
    shop: Shop, option: Indices, worker: Indices, horizon: int
) -> tuple[Indices, Times, Times]:
    """Returns the ranges of ticks in which work can begin, each with its pair's index."""
    operation, machine = shop.owner[option], shop.machine[option]
    earliest = np.maximum(shop.head[operation], shop.opening.both_free(machine, worker))
    calendars = np.column_stack(
        [
            np.append(shop.machine_calendar, 0)[machine],
            np.append(shop.worker_calendar, 0)[worker],
            shop.option_calendar[option],
        ]
    )
    calendars[shop.duration[option] == 0] = 0
    windows: dict[frozenset[int], Times] = {}
    parts, count = [], 0
    for pair, numbers in enumerate(map(frozenset, calendars.tolist())):
        if (pin := shop.pin[operation[pair]]) != NONE:
            ranges = times([[pin, pin + 1]])
        elif (ranges := windows.get(numbers)) is None:  # type: ignore[assignment]
            ranges = windows[numbers] = windows_until(shop, numbers, horizon)
        ranges = np.maximum(ranges[ranges[:, 1] > earliest[pair]], earliest[pair])
        parts.append(np.column_stack([np.full(len(ranges), pair), ranges]))
        if (count := count + len(ranges)) > MAX_RANGES:
            raise TooLarge(f"its operations can start in over {MAX_RANGES:,} windows in all")
    pairs, first, stop = np.concatenate(parts).T
    return indices(pairs), times(first), times(stop - 1)


def windows_until(shop: Shop, numbers: frozenset[int], horizon: int) -> Times:
    """Returns the windows in which all these calendars are open, up to and with the horizon."""
    calendars = [shop.calendars[each] for each in numbers]
    if any(
        each.period and horizon // each.period * len(each.open) > MAX_RANGES for each in calendars
    ):
        raise TooLarge(f"a calendar has over {MAX_RANGES:,} windows before the horizon")
    return open_windows(calendars, horizon + 1)
