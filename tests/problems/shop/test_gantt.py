from xml.etree import ElementTree

import attrs
import numpy as np
import pytest
from support.pages import HOSTILE
from support.plans import in_order, labelled, on_tuesday, small_week

from heurion.charts.saving import save_chart
from heurion.problems.shop.display.chart import BINS, WIDTH, busy_shares, gantt
from heurion.problems.shop.generator import random_shop


@pytest.fixture
def picture(tmp_path):
    def draw(shop, schedule):
        save_chart(gantt(shop, schedule), tmp_path / "gantt.svg")
        return ElementTree.parse(tmp_path / "gantt.svg")

    return draw


def texts(svg):
    return {part for text in svg.iterfind(".//{*}text") for part in text.itertext()}


def test_a_general_shop_shows_dates_pauses_outside_work_and_late_orders(picture):
    shop, schedule = small_week()
    svg = picture(shop, schedule)
    assert texts(svg) >= {"1 of 2 orders on time", "Late: WO-101.", "Tue 23 Mar", "Outside work"}
    assert texts(svg) >= {"Closed", "Paused", "Setup", "Late order", "101"}
    hours_per_pixel = 1.005 * schedule.end.max() / 60 / WIDTH
    bands = [path.get("d") for path in svg.iterfind(".//{*}path[@fill='#d7263d']")]
    starts = [float(band[1:].split(",")[0]) * hours_per_pixel for band in bands[:4]]
    assert starts == pytest.approx([8, 9, 32, 34], abs=0.01)


def test_a_picture_of_a_replan_begins_now(picture):
    svg = picture(*on_tuesday())
    assert "Now" in texts(svg)
    assert float(svg.getroot().get("width")) < WIDTH + 130


def test_a_picture_has_the_users_names_and_unit(picture):
    machines = [name[:30] for name in HOSTILE]
    shop = random_shop(1, 2, 6, longest_setup=9)
    shop = labelled(shop, jobs=["A", "<b>"], machines=machines, decimals=1, frozen_until=50)
    _, schedule = in_order(shop)
    expected = {f"Makespan {schedule.end.max() / 10:g}", "Setup", "Frozen until here", "<b>"}
    assert expected | {"Critical path", *machines[:5]} <= texts(picture(shop, schedule))


def test_a_picture_names_a_job_whose_bars_are_too_short(picture):
    shop = attrs.evolve(random_shop(1, 2, 1), duration=[1, 1000])
    assert "WO-2401" in texts(picture(*in_order(labelled(shop, jobs=["WO-2401", "WO-2402"]))))


def test_a_schedule_that_takes_no_time_is_drawn(picture):
    shop = attrs.evolve(random_shop(1, 1, 1), duration=[0])
    assert "Makespan 0" in texts(picture(*in_order(shop)))


def test_a_large_schedule_is_drawn_as_a_map(picture):
    assert {"Machines busy", "Critical path"} <= texts(picture(*in_order(random_shop(1, 700, 9))))


def test_the_map_agrees_with_counting_ticks():
    shop, schedule = in_order(random_shop(1, 8, 5, longest=9))
    spans = np.stack([schedule.start, schedule.end], axis=1)
    busy = np.zeros((5, spans.max() * BINS))
    for machine, (start, end) in zip(shop.machine, spans * BINS, strict=True):
        busy[machine, start:end] = 1
    by_bin = busy.reshape(5, BINS, -1).mean(axis=2)
    expected = np.array([by_bin[:2].mean(axis=0), by_bin[2:].mean(axis=0)])
    assert busy_shares(shop.machine, spans, np.array([0, 2, 5])) == pytest.approx(expected)
