"""The plan's page, in a real browser. `small_week` lists the times that are expected here."""

import re
import sys

import attrs
import pytest
from support.pages import HOSTILE, browser, visit  # noqa: F401
from support.plans import DAY, HOUR, in_order, labelled, on_tuesday, small_week

import heurion
from heurion.problems.shop.builder import Mode, ShopBuilder
from heurion.problems.shop.generator import random_shop
from heurion.problems.shop.page import plan_page

NOTES = {"jobs": {"Customer": ["Müller", "Acme", "Müller"]}}


@pytest.fixture
def show(tmp_path, visit):  # noqa: F811
    def open_page(shop, schedule, title="plan", annotations=None):
        (tmp_path / "plan.html").write_text(plan_page(shop, schedule, title, annotations), "utf-8")
        return visit(tmp_path / "plan.html")

    return open_page


@pytest.fixture
def week(show):
    return show(*small_week(), annotations=NOTES)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def rows(page, table=-1):
    found = page.locator("#panel tbody").nth(table).locator("tr").all_inner_texts()
    return [" ".join(row.split()) for row in found]


def on_drawing(page, body):
    """Runs JavaScript on the chart's `drawing`, once the chart is up to date."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator("#chart").evaluate(
        f"(canvas) => {{ const {{ drawing }} = canvas; {body} }}"
    )


def written(page):
    """The texts on the canvas. Whether a bar has room for a second name depends on the font."""
    spy = "drawing.text = (text) => texts.push(text.split(' · ')[0])"
    return on_drawing(page, f"const texts = []; {spy}; drawing.draw(); return texts")


def place(page, row, ticks):
    x, y = on_drawing(page, f"return [drawing.x({ticks}), drawing.y({row})]")
    corner = page.locator("#chart").bounding_box()
    return corner["x"] + x, corner["y"] + y


def colour(page, row, ticks, below=0):
    at = f"drawing.x({ticks}), drawing.y({row}) + {below}"
    pixel = on_drawing(page, f"return [...drawing.pen.getImageData({at}, 1, 1).data]")
    return "#" + bytes(pixel[:3]).hex()


def time_in_view(page):
    return on_drawing(page, "return [drawing.state.from, drawing.state.to]")


def test_it_opens_with_late_orders_dates_loads_and_named_bars(week):
    assert week.locator("h1").inner_text() == "1 of 2 orders on time"
    assert rows(week) == [
        "WO-101 Müller 10 h late due Tue 23 Mar 24:00",
        "WO-102 Acme 1 d 6 h early due Wed 24 Mar 24:00",
        "WO-103 Müller Wed 24 Mar 14:00",
    ]
    # Of 22 open hours, the saw works for 12 and is set up for 1, and the bench works for 4.
    expected = {"Saw", "59%", "Bench", "18%", "Outside work", "Tue 23 Mar", "WO-101"}
    assert expected <= set(written(week))


def test_closed_hours_setups_and_lateness_are_drawn_where_they_are(week):
    week.get_by_label("Shrink closed hours").uncheck()
    assert colour(week, 0, 20 * HOUR, below=9) == "#e9ecf0"
    assert colour(week, 0, DAY + 10.5 * HOUR) == "#8793a1"
    assert colour(week, 0, 10 * HOUR, below=17) == "#d7263d"
    assert colour(week, 0, DAY + 12.5 * HOUR, below=17) == "#ffc488"
    assert colour(week, 1, 10 * HOUR) == "#ffffff"


def test_pointing_at_a_bar_tells_its_times_and_a_click_lists_the_order(week):
    week.mouse.move(*place(week, 0, 12 * HOUR))
    assert week.locator("#tooltip dd").all_inner_texts() == [
        *("10", "Saw", "Ana, until Mon 22 Mar 09:00", "Mon 22 Mar 08:00", "Tue 23 Mar 10:00"),
        *("10 h", "16 h", "Tue 23 Mar 24:00, 10 h late"),
    ]
    week.mouse.click(*place(week, 0, 12 * HOUR))
    assert rows(week) == [
        "10 Saw Ana Mon 22 Mar 08:00 to Tue 23 Mar 10:00",
        "20 Outside work Tue 23 Mar 10:00 to Wed 24 Mar 10:00",
    ]
    press(week, "WO-103")
    assert week.locator("#panel dt:text('Needs') + dd").inner_text() == "WO-101"


def test_the_search_finds_names_and_notes_whatever_their_accents(week):
    week.fill("#search", "MULLER wo")
    assert [row[:6] for row in rows(week)] == ["WO-101", "WO-103"]
    week.get_by_label("Late only").check()
    assert week.locator("#panel h2").inner_text() == "WO-101"
    week.keyboard.press("Escape")
    week.fill("#search", "saw")
    week.keyboard.press("Enter")
    assert rows(week, 0) == ["Whole plan 13 h 22 h 59%", "Week of 22 Mar 13 h 22 h 59%"]
    assert [row[:6] for row in rows(week)] == ["WO-101", "WO-102"]


def test_the_views_by_order_and_by_worker(week):
    press(week, "Orders")
    assert {"WO-101", "+10 h", "Bench"} <= set(written(week))
    press(week, "Workers")
    assert {"Ana", "23%", "WO-103"} <= set(written(week))


def test_moving_by_days_zooming_and_dragging(week):
    press(week, "Day")
    press(week, "Later")
    assert time_in_view(week) == [DAY, 2 * DAY]
    pointer = place(week, 0, DAY + 12 * HOUR)
    week.mouse.move(*pointer)
    week.mouse.wheel(0, -500)
    week.wait_for_function(f"document.querySelector('#chart').drawing.state.from > {DAY}")
    assert place(week, 0, DAY + 12 * HOUR) == pytest.approx(pointer, abs=2)
    week.mouse.down()
    week.mouse.move(pointer[0] - 100, pointer[1])
    week.mouse.up()
    assert place(week, 0, DAY + 12 * HOUR)[0] == pytest.approx(pointer[0] - 100, abs=2)
    assert week.locator("#panel h2").inner_text() == "Orders"


def test_a_replan_opens_at_now_and_keeps_the_past_to_the_left(show):
    page = show(*on_tuesday())
    assert time_in_view(page) == [0, DAY + 2 * HOUR]
    assert {"Now", "10%", "40%"} <= set(written(page))  # 1 and 4 of the 10 open hours that are left
    press(page, "All")
    page.mouse.click(*place(page, 0, -12 * HOUR))
    assert rows(page)[0] == "10 Saw Ana Mon 22 Mar 17:00 to Tue 23 Mar 07:00"
    assert colour(page, 0, -12 * HOUR, below=-14) == "#9ecae9"


def test_a_found_job_stands_out_among_ten_thousand_operations(show):
    shop, schedule = in_order(random_shop(1, 200, 50))
    page = show(shop, schedule)
    page.fill("#search", "177")
    assert len(rows(page)) == 50
    step = next(each for each in range(177 * 50, 178 * 50) if shop.machine[each] == 3)
    pen = f"drawing.pen.getImageData(drawing.x({schedule.start[step]}) - 2, drawing.y(3), 9, 1)"
    assert min(on_drawing(page, f"return [...{pen}.data]")) < 100


def test_it_fits_a_narrow_window_and_tells_long_names_apart(show):
    names = [f"Vertical machining centre {number} in the northern hall" for number in (3, 4)]
    shop, schedule = small_week()
    page = show(labelled(shop, machines=names), schedule)
    page.set_viewport_size({"width": 360, "height": 700})
    assert [re.findall(r"\d", text) for text in written(page) if text[0] == "V"] == [["3"], ["4"]]
    assert 300 < place(page, 0, schedule.end.max())[0] <= 360
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_printing_puts_every_row_on_a_sheet(show):
    page = show(*in_order(random_shop(1, 3, 60)))
    printed = page.pdf(format="A4", landscape=True)
    assert len(re.findall(rb"/Type /Page\b", printed)) == 4  # three of rows, and the list


def test_users_text_stays_text(show):
    shop, schedule = in_order(random_shop(2, 6, 6))
    shop = labelled(shop, jobs=HOSTILE, machines=HOSTILE, operations=HOSTILE * 6, decimals=2)
    notes = dict.fromkeys(HOSTILE[:5], HOSTILE)
    page = show(shop, schedule, "</title>$script" + HOSTILE[1], {"jobs": notes, "machines": notes})
    assert page.title() == "</title>$script" + HOSTILE[1]
    page.locator("#panel tr.choice").nth(1).click()
    assert page.locator("#panel h2").inner_text() == HOSTILE[1]
    assert page.locator("#panel dt").all_inner_texts()[1:] == HOSTILE[:5]
    assert rows(page)[0].endswith(f"to {schedule.end[6] / 100:g}")
    page.mouse.move(*place(page, shop.machine[7], schedule.start[7] + 1))
    assert HOSTILE[1] in page.locator("#tooltip").inner_text()


def test_odd_shops_are_shown(show):
    assert "0" in written(show(*in_order(attrs.evolve(random_shop(1, 1, 1), duration=[0]))))
    builder = ShopBuilder()
    builder.add_operation("A", 1, Mode(10**14))
    assert "A" in written(show(*in_order(builder.build())))


def test_solve_writes_the_page_without_the_extra(tmp_path, monkeypatch):
    for module in ("vl_convert", "jinja2"):
        monkeypatch.setitem(sys.modules, module, None)
    result = heurion.solve("ta01", iterations=10, threads=1, plot=tmp_path / "plan.HTML")
    page = (tmp_path / "plan.HTML").read_text("utf-8")
    assert f"<h1>Makespan {result.objective:,}</h1>" in page
