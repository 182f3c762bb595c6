"""Real browsers for the tests of the page. A test module imports the fixtures that it uses."""

import os
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from queue import SimpleQueue
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, chromium
from tests.support.firefox import FIREFOX, firefox

LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 400, "height": 800}
# How many of a canvas's pixels have a colour.
INKED = """([selector, colour]) => {
    const canvas = document.querySelector(selector);
    canvas?.scrollIntoView({ block: "nearest" });
    if (!canvas) return 0;
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const has = { blue: (r, g, b) => r < 30 && b > 150, pink: (r, g, b) => r > b && b > g };
    return data.filter((alpha, at) => at % 4 === 3 && alpha > 80
        && has[colour](data[at - 3], data[at - 2], data[at - 1])).length;
}"""
# The text and controls that are cut off, or stick out of the page or of their card.
CUT_OFF = """() => [...document.querySelectorAll(
    ".legend > *, [role=spinbutton], button, select, h1, h3, dd, figcaption, .doing")]
    .filter((each) => each.checkVisibility())
    .filter((each) => {
        const card = (each.closest("section") ?? document.body).getBoundingClientRect();
        const hidden = [each.scrollWidth - each.clientWidth, each.scrollHeight - each.clientHeight];
        const clipped = !each.matches("select") && each.clientWidth && Math.max(...hidden) > 1;
        return clipped || each.getBoundingClientRect().right > Math.min(card.right, innerWidth) + 1;
    }).map((each) => each.value || each.textContent)"""
expect.set_options(timeout=20_000)


def started(program, start):
    if not program:
        assert not os.environ.get("CI"), f"CI must have {start.__name__}"
        pytest.skip(f"needs {start.__name__}")
    return start()


@pytest.fixture(scope="module")
def browsers():
    """Gives the browser of a name. Each starts once."""
    kinds = {"chromium": (CHROMIUM, chromium), "firefox": (FIREFOX, firefox)}
    with ExitStack() as stack:
        yield cache(lambda name: stack.enter_context(started(*kinds[name])))


@pytest.fixture
def new_page(browsers):
    """Opens tabs, none of which may fail or fetch from elsewhere."""
    pages, faults, fetched = [], [], []

    def opened(name="chromium"):
        pages.append(page := browsers(name).new_page(viewport=LAPTOP))
        if name == "firefox":
            page.browser.faults = faults
            return page
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: fetched.append(urlsplit(request.url).hostname))
        return page

    yield opened
    for page in pages:
        page.close()
    assert not faults and set(fetched) <= {"127.0.0.1", None}, faults


@pytest.fixture
def page(new_page):
    return new_page()


# These work in either browser.


def until(page, function, argument, wanted):
    for _ in range(300):
        if wanted(found := page.evaluate(function, argument)):
            return
        time.sleep(0.1)
    raise AssertionError(f"{argument} still gives {found!r}")


def until_text(page, selector, pattern):
    text = "(selector) => document.querySelector(selector)?.innerText ?? ''"
    until(page, text, selector, re.compile(pattern, re.DOTALL).search)


def until_inked(page, selector, colour, least):
    until(page, INKED, [selector, colour], lambda pixels: pixels > least)


def tab_to(page, selector):
    for _ in range(80):
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {selector}")


@contextmanager
def serving(serve, *arguments, **more):
    """Run `play` or `watch_live` in a thread, and give its page's address."""
    done, urls = threading.Event(), SimpleQueue()
    with ThreadPoolExecutor(1) as pool:
        more |= {"browser": False, "ready": urls.put, "until": done.is_set}
        future = pool.submit(serve, *arguments, **more)
        future.add_done_callback(lambda _: urls.put(None))
        try:
            yield urls.get() or future.result()
        finally:
            done.set()
            future.result()
