"""Real browsers for the tests of the page. A test module imports the fixtures that it uses."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from queue import SimpleQueue
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks import browser

LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 400, "height": 800}
# How many of a canvas's pixels have a colour.
INKED = """(canvas, colour) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const has = { blue: (r, g, b) => r < 30 && b > 150, pink: (r, g, b) => r > b && b > g };
    return data.filter((alpha, at) => at % 4 === 3 && alpha > 80
        && has[colour](data[at - 3], data[at - 2], data[at - 1])).length;
}"""
# The text and controls that are cut off, or stick out of the page or of their card.
CUT_OFF = """() => [...document.querySelectorAll(
    "[data-signal], [role=spinbutton], button, select, h1, h3, dd, figcaption, .doing")]
    .filter((each) => each.checkVisibility())
    .filter((each) => {
        const card = (each.closest("section") ?? document.body).getBoundingClientRect();
        const hidden = [each.scrollWidth - each.clientWidth, each.scrollHeight - each.clientHeight];
        const clipped = !each.matches("select") && Math.max(...hidden) > 1;
        return clipped || each.getBoundingClientRect().right > Math.min(card.right, innerWidth) + 1;
    }).map((each) => each.value || each.textContent)"""
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browsers():
    """Gives the browser of a name. Each starts once."""

    @cache
    def named(name):
        if not browser.installed(name):
            assert not os.environ.get("CI"), f"CI must have {name}"
            pytest.skip(f"needs {name}")
        return browser.launch(playwright, name)

    with sync_playwright() as playwright:
        yield named


@pytest.fixture
def new_page(browsers):
    """Opens tabs, none of which may fail or fetch from elsewhere."""
    pages, faults, fetched = [], [], []

    def opened(name="chromium", size=LAPTOP):
        pages.append(page := browsers(name).new_page(viewport=size))
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: fetched.append(urlsplit(request.url).hostname))
        return page

    yield opened
    for page in pages:
        page.close()
    assert not faults and set(fetched) <= {"127.0.0.1", None}


@pytest.fixture
def page(new_page):
    return new_page()


def until_inked(canvas, colour, least):
    canvas.scroll_into_view_if_needed()
    for _ in range(100):
        if canvas.evaluate(INKED, colour) > least:
            return
        canvas.page.wait_for_timeout(100)
    raise AssertionError(f"it never had {least} {colour} pixels")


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
