"""Headless browsers, as the system has them, for pages of this computer."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Playwright, sync_playwright

PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Pages are opened by their numeric address, so Firefox needs no names and reaches nothing else.
FIREFOX_PREFERENCES: dict[str, str | float | bool] = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.proxy.type": 0,
}


def installed(name: str) -> str | None:
    return next(filter(None, map(shutil.which, PROGRAMS[name])), None)


def launch(playwright: Playwright, name: str) -> Browser:
    if name == "chromium":
        return playwright.chromium.launch(executable_path=installed(name), args=CHROMIUM_FLAGS)
    # This channel speaks WebDriver BiDi, so it needs no build of Playwright's own.
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=installed(name),
        firefox_user_prefs=FIREFOX_PREFERENCES,
    )


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch(playwright, "chromium")
