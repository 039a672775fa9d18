"""Opens pages in headless Chromium. Import the fixtures `browser` and `visit` to use them."""

import shutil
from contextlib import ExitStack, contextmanager

import pytest

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
HOSTILE = [
    "</script><script>window.hacked = 1</script>",
    "<img src=x onerror='window.hacked = 1'><!--<script>",
    "\\\" + '] + {{ 7 * 7 }} \\",
    "constructor",
    "__proto__",
    "=1+1 & 工場\x01",
]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@contextmanager
def opened(browser, path):
    """The page with its charts drawn. Fails on an error, a request or an injected script."""
    # The reader's time zone must not move a plan's local times.
    window = {"width": 1100, "height": 900}
    page = browser.new_page(viewport=window, offline=True, timezone_id="America/New_York")
    faults, address = [], path.resolve().as_uri()
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda note: note.type == "error" and faults.append(note.text))
    page.on("request", lambda request: request.url != address and faults.append(request.url))
    page.goto(address)
    settle(page)
    yield page
    assert not page.evaluate("window.hacked")
    assert not faults
    page.close()


def settle(page):
    page.wait_for_selector(
        ".chart:not([data-state]), .chart[data-state=drawing]", state="detached", timeout=60_000
    )
    assert page.locator(".chart:not([data-state=drawn])").all_inner_texts() == []


def marks(page, kind, chart=0):
    """What is drawn of one kind of mark: its text or datum, and its centre in the window."""
    return page.evaluate(
        """([kind, index]) => {
            const chart = document.querySelectorAll(".chart")[index], found = [];
            const corner = chart.querySelector("svg.marks").getBoundingClientRect();
            const [left, top] = chart.view.origin(), padding = chart.view.padding().left;
            const walk = (mark) => mark.items.forEach((item) => {
                if (mark.marktype == "group") item.items.forEach(walk);
                if (mark.marktype != kind) return;
                const numbers = Object.entries(item.datum ?? {}).filter(([, v]) => v !== Object(v));
                found.push({
                    ...Object.fromEntries(numbers),
                    text: item.text,
                    opacity: item.opacity,
                    at: [corner.left + padding + left + item.x + (item.width ?? 0) / 2,
                         corner.top + padding + top + item.y + (item.height ?? 0) / 2],
                });
            });
            walk(chart.view.scenegraph().root);
            return found;
        }""",
        [kind, chart],
    )


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    with ExitStack() as stack:
        yield lambda path: stack.enter_context(opened(browser, path))
