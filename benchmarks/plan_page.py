"""Times the plan's page in Chromium: python benchmarks/plan_page.py

Prints a Markdown table. Each action's time includes drawing and the browser's layout.
"""

import shutil
import tempfile
from datetime import datetime
from pathlib import Path
from statistics import median
from time import perf_counter

import attrs
import numpy as np
from playwright.sync_api import sync_playwright

from heurion.problems.shop.factories import random_factory
from heurion.problems.shop.generator import random_shop
from heurion.problems.shop.page import plan_page
from heurion.problems.shop.retiming import lay_out

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
TYPE = "search.value = '{}'; search.dispatchEvent(new Event('input'))"
ACTIONS = {
    "Redraw": "chart.drawing.draw()",
    "View by order": "views.children[1].click()",
    "Search": TYPE.format("177"),
}
RESET = f"views.children[0].click(); {TYPE.format('')}"
# Reading a pixel makes the canvas finish its work, and reading a height makes the page do so.
FINISH = "chart.getContext('2d').getImageData(0, 0, 1, 1); document.body.offsetHeight"


def shops():
    factory = random_factory(1, 1850, crews=True)
    dated = attrs.evolve(factory.labels, origin=datetime(2027, 3, 22))
    yield "Factory with shifts and workers", attrs.evolve(factory, labels=dated)
    yield "Job shop", random_shop(1, 1000, 100)
    yield "Job shop", random_shop(1, 1000, 1000)


def milliseconds(page, action):
    timed = f"const began = performance.now(); {action}; {FINISH}; return performance.now() - began"
    return median(page.evaluate(f"() => {{ {RESET}; {FINISH}; {timed} }}") for _ in range(5))


def main():
    headings = ["Shop", "Operations", "File (MB)", "Write (s)", "Open (s)"]
    headings += [f"{name} (ms)" for name in ACTIONS]
    print("|", " | ".join(headings), "|\n|---|" + "--:|" * (len(headings) - 1))
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page, file = (
            browser.new_page(viewport={"width": 1400, "height": 900}),
            Path(folder, "p.html"),
        )
        for name, shop in shops():
            step = np.arange(shop.operations) - shop.first_operation[shop.job]
            schedule = lay_out(shop, np.lexsort((step, shop.due[shop.job])))
            began = perf_counter()
            file.write_text(plan_page(shop, schedule), "utf-8")
            written = perf_counter()
            page.goto(file.as_uri())
            page.evaluate(FINISH)
            seconds = [written - began, perf_counter() - written]
            cells = [name, f"{shop.operations:,}", f"{file.stat().st_size / 1e6:.1f}"]
            cells += [f"{each:.2f}" for each in seconds]
            cells += [f"{milliseconds(page, action):.0f}" for action in ACTIONS.values()]
            print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
