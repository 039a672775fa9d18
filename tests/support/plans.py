"""A small dated shop with everything that the plan's page and the Gantt chart can show."""

from datetime import datetime

import attrs
import numpy as np

from heurion.problems.shop.builder import After, Mode, ShopBuilder
from heurion.problems.shop.calendars import Calendar
from heurion.problems.shop.retiming import lay_out

HOUR, DAY = 60, 1440
WEEKDAYS = Calendar(
    period=7 * DAY, open=[(day * DAY + 8 * HOUR, day * DAY + 16 * HOUR) for day in range(5)]
)


def in_order(shop):
    """The shop, with the schedule that takes its operations as they are listed."""
    return shop, lay_out(shop, np.arange(shop.operations))


def labelled(shop, **labels):
    return attrs.evolve(shop, labels=attrs.evolve(shop.labels, **labels))


def small_week():
    """From Monday 22 March 2027, with shifts from 08:00 to 16:00:

    WO-101/10  Saw    Mon 08:00 to Tue 10:00, with Ana until Mon 09:00
    WO-101/20  outside, Tue 10:00 to Wed 10:00; due Tue 24:00, so 10 h late
    WO-102/10  Saw    Tue 11:00 to Tue 13:00, after a setup of 1 h
    WO-102/20  outside, Tue 13:00 to Tue 18:00
    WO-103/10  Bench  Wed 10:00 to Wed 14:00, with Ana, after WO-101
    """
    builder = ShopBuilder(origin=datetime(2027, 3, 22))
    for machine in ("Saw", "Bench"):
        builder.add_machine(machine, calendar=WEEKDAYS)
    builder.add_worker("Ana", calendar=WEEKDAYS)
    builder.add_setup("Saw", "steel", "brass", HOUR)
    builder.add_job("WO-101", due=2 * DAY)
    builder.add_job("WO-102", due=3 * DAY)
    builder.add_operation("WO-101", "10", Mode(10 * HOUR, "Saw", "Ana", HOUR), family="steel")
    builder.add_operation("WO-101", "20", Mode(DAY))
    builder.add_operation("WO-102", "10", Mode(2 * HOUR, "Saw"), family="brass")
    builder.add_operation("WO-102", "20", Mode(5 * HOUR))
    assembly = Mode(4 * HOUR, "Bench", "Ana")
    builder.add_operation("WO-103", "10", assembly, after=[After("20", "WO-101")])
    return in_order(builder.build())


def on_tuesday():
    """The same plan on Tuesday at 12:00, which is now tick 0. WO-102/10 is running.

    WO-101/10 was in fact done on Monday night, when the saw is closed.
    """
    shop, schedule = small_week()
    now = DAY + 12 * HOUR
    start, end = schedule.start - now, schedule.end - now
    start[0], end[0] = 17 * HOUR - now, 31 * HOUR - now
    shifts = attrs.evolve(WEEKDAYS, open=np.array(WEEKDAYS.open) + 7 * DAY - now)
    shop = attrs.evolve(shop, calendars=(Calendar(), shifts), due=shop.due - [now, now, 0])
    shop = labelled(shop, origin=datetime(2027, 3, 23, 12))
    return shop, attrs.evolve(schedule, start=start, end=end)
