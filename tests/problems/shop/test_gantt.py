from xml.etree import ElementTree

import attrs
import numpy as np
import pytest
from support.odd_shops import makespan
from support.pages import HOSTILE, browser, marks, visit  # noqa: F401

from heurion.charts.saving import save_chart
from heurion.problems.shop.chart import BINS, MAX_BARS, gantt
from heurion.problems.shop.generator import random_shop
from heurion.problems.shop.model import Schedule
from heurion.problems.shop.timeline import Timeline


def in_rounds(shop):
    """Every job's first operation, then every job's second, each as early as it can start."""
    order = np.arange(shop.operations).reshape(shop.jobs, -1).T.ravel()
    option, start = shop.first_option[:-1], np.zeros(shop.operations, int)
    ready, last = {}, {}
    for operation in order.tolist():
        job, machine = shop.job[operation], shop.machine[option[operation]]
        free, family = last.get(machine, (0, 0))
        setup = shop.setup[machine, family, shop.family[operation]]
        start[operation] = max(ready.get(job, 0), free + setup)
        ready[job] = start[operation] + shop.duration[option[operation]]
        last[machine] = ready[job], shop.family[operation]
    return Schedule(order, option, start, start + shop.duration[option])


def labelled(shop, **labels):
    return attrs.evolve(shop, labels=attrs.evolve(shop.labels, **labels))


def texts(path):
    return {element.text for element in ElementTree.parse(path).iterfind(".//{*}text")}


def bars(page):
    return [mark for mark in marks(page, "rect") if "via" in mark and "upper" not in mark]


@pytest.mark.parametrize("seed", range(10))
def test_lengthening_a_critical_operation_delays_the_end(seed):
    shop = random_shop(seed, 6, 4, flexibility=2, longest=5, longest_setup=3 * (seed % 2))
    schedule = in_rounds(shop)
    timeline = Timeline(shop, schedule)
    path = timeline.critical_path()
    assert timeline.start[path[0]] == 0
    duration = shop.duration.copy()
    duration[schedule.option[timeline.operation[path]]] += 1000
    longer = attrs.evolve(shop, duration=duration)
    assert makespan(longer, in_rounds(longer)) == makespan(shop, schedule) + 1000 * len(path)


def test_the_overview_agrees_with_counting_ticks():
    shop = random_shop(1, 8, 5, longest=9)
    timeline = Timeline(shop, in_rounds(shop))
    busy = np.zeros((5, timeline.end.max() * BINS))
    for machine, start, end in zip(timeline.machine, timeline.start, timeline.end, strict=True):
        busy[machine, start * BINS : end * BINS] = 1
    by_bin = busy.reshape(5, BINS, -1).mean(axis=2)
    expected = np.array([by_bin[:2].mean(axis=0), by_bin[2:].mean(axis=0)])
    assert timeline.busy_shares(np.array([0, 2, 5]), BINS) == pytest.approx(expected)


def test_a_picture_has_the_users_names_and_unit(tmp_path):
    shop = random_shop(1, 2, 6, longest_setup=9)
    names = {"jobs": ["A", "<b>"], "machines": [name[:30] for name in HOSTILE]}
    shop = labelled(shop, **names, decimals=1, frozen_until=50)
    schedule = in_rounds(shop)
    save_chart(gantt(shop, schedule), tmp_path / "gantt.svg")
    expected = {f"Makespan {makespan(shop, schedule) / 10:g}", "Setup", "Frozen until here", "<b>"}
    assert expected | set(names["machines"][:5]) <= texts(tmp_path / "gantt.svg")
    clipped = ElementTree.parse(tmp_path / "gantt.svg").iterfind(".//*[@clip-path]//{*}text")
    assert "Frozen until here" not in [element.text for element in clipped]


def test_a_picture_names_a_job_whose_bars_are_too_short(tmp_path):
    shop = attrs.evolve(random_shop(1, 2, 1), duration=[1, 1000])
    shop = labelled(shop, jobs=["WO-2401", "WO-2402"])
    save_chart(gantt(shop, in_rounds(shop)), tmp_path / "gantt.svg")
    assert "WO-2401" in texts(tmp_path / "gantt.svg")


def test_a_schedule_that_takes_no_time_is_drawn(tmp_path):
    shop = attrs.evolve(random_shop(1, 1, 1), duration=[0])
    save_chart(gantt(shop, in_rounds(shop)), tmp_path / "gantt.svg")
    assert "Makespan 0" in texts(tmp_path / "gantt.svg")


def test_pointing_at_an_operation_tells_its_names_and_times(tmp_path, visit):  # noqa: F811
    shop = random_shop(2, 6, 3, longest_setup=9)
    shop = labelled(shop, jobs=HOSTILE, machines=HOSTILE[:3], decimals=2)
    schedule = in_rounds(shop)
    save_chart(gantt(shop, schedule), tmp_path / "gantt.html")
    page = visit(tmp_path / "gantt.html")
    drawn = {(bar["job"], bar["step"]): bar for bar in bars(page)}
    assert [drawn[key]["start"] for key in sorted(drawn)] == list(schedule.start / 100)
    page.mouse.move(*drawn[1, 2]["at"])
    hover = page.locator("#vg-tooltip-element .value").all_inner_texts()
    assert hover[:4] == [HOSTILE[1], "2", HOSTILE[shop.machine[5]], str(schedule.start[5] / 100)]
    page.keyboard.down("Shift")
    page.mouse.click(*drawn[1, 2]["at"])
    assert {bar["job"] for bar in bars(page) if bar["opacity"] == 0.2} == {0, 2, 3, 4, 5}


def test_zooming_into_a_large_schedule_reveals_its_operations(tmp_path, visit):  # noqa: F811
    shop = random_shop(1, 150, 70)
    schedule = in_rounds(shop)
    save_chart(gantt(shop, schedule), tmp_path / "gantt.html")
    page = visit(tmp_path / "gantt.html")
    assert not bars(page)
    page.mouse.move(500, 400)
    page.mouse.wheel(0, -2000)
    page.wait_for_function("document.querySelector('.chart').view.signal('zoom').time")
    assert 0 < len(shown := bars(page)) < MAX_BARS
    assert all(bar["start"] == schedule.start[bar["job"] * 70 + bar["step"]] for bar in shown)
