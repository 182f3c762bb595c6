"""The live page of a board: the flashed firmware, under MicroPython on the pin models."""

# ruff: noqa: F811 (fixtures)

import re
import signal
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import foreflex
from benchmarks.link_trials import board, first_line, started
from foreflex.live.page import STILL_DRIVING
from tests.support.pages import browsers, new_page, page, serving  # noqa: F401
from tests.support.rigs import needs_micropython

pytestmark = needs_micropython


@pytest.fixture
def rig():
    with board() as rig, rig.running():
        yield rig


def hold(rig, seconds, **readings):
    rig.forced.update(readings)
    until_s = rig.now_s + seconds
    while rig.now_s < until_s:
        time.sleep(0.01)
    for name in readings:
        del rig.forced[name]


def bump(rig):
    """A wall comes near, and is hit."""
    near = dict.fromkeys(("range_left_m", "range_centre_m"), 30)
    hold(rig, 0.5, **near)
    hold(rig, 0.1, **near, bumper_left=1)
    hold(rig, 0.5)


def largest(page):
    return page.locator("#weights h3", has_text="avoid.ico").locator("span")


def shown(weights):
    (block,) = (block for name, block in weights.blocks.items() if name.endswith("avoid.ico"))
    return f"largest {max(map(abs, block)):.3g}"


@contextmanager
def attached(rig):
    with foreflex.connect(rig.port) as robot, serving(foreflex.watch_live, robot) as url:
        yield url


def test_an_attended_run_gives_weights_when_asked_and_at_its_end(page, rig, tmp_path):
    log, options = tmp_path / "run.mcap", ("--live", "--no-browser", "--set", "ico.rate=0.05")
    with started("run", "avoid", "--port", rig.port, "--log", log, *options) as host:
        page.goto(host.stderr.readline())
        expect(page.locator("#state")).to_have_text("running")
        bump(rig)
        expect(largest(page)).to_have_text("largest 0")
        expect(page.locator("#age")).to_have_text(re.compile(r"fetched [1-9]\d* s ago"))
        page.click("#fetch")
        expect(largest(page)).not_to_have_text("largest 0")
        fetched = largest(page).inner_text()
        bump(rig)
        page.click("#stop")
        assert host.wait(20) == 0
    result = foreflex.load_log(log).result
    expect(largest(page)).to_have_text(shown(result.weights))
    expect(page.locator("#age")).to_have_text("as the run ended")
    assert shown(result.weights) != fetched
    if not result.frames_dropped:
        expect(page.locator("#lesson")).to_contain_text("rose by")
    report = foreflex.write_report(log).read_text()
    assert "RP2040" in report and "Weights" in report


def test_a_button_run_appears_and_stays_on_the_plots_of_every_tab(new_page, rig):
    one, other = new_page(), new_page()
    with attached(rig) as url:
        one.goto(url)
        expect(one.locator("#state")).to_have_text("idle")
        hold(rig, 0.2, button=1)
        expect(one.locator("#state")).to_have_text("running")
        one.fill("#filter", "speed")
        one.press("#filter", "Escape")
        expect(one.locator("#filter")).to_have_value("")
        bump(rig)
        expect(one.locator("#state")).to_have_text("running")
        hold(rig, 0.2, button=1)
        expect(one.locator("#state")).to_have_text("button")
        expect(one.locator("#age")).to_have_text("as the run ended")
        expect(largest(one)).not_to_have_text("largest 0")

        def picture(page):
            (canvas := page.locator(".plot canvas").first).scroll_into_view_if_needed()
            page.wait_for_timeout(200)
            return canvas.evaluate("(canvas) => canvas.toDataURL()")

        ended = picture(one)
        other.goto(url)
        expect(other.locator("#state")).to_have_text("button")
        hold(rig, 0.5)
        assert picture(other) == picture(one) == ended


def test_the_settings_of_a_detached_run_lapse_with_it(page, rig):
    with foreflex.connect(rig.port) as robot:
        setup = robot.prepare("avoid", settings={"drive.speed_m_s": 0.12})
        robot.call("start", run=setup.run, ticks=100_000, attended=False)
    with attached(rig) as url:
        page.goto(url)
        field = page.get_by_role("spinbutton", name="drive.speed_m_s")
        expect(page.locator("#state")).to_have_text("running")
        expect(field).to_have_value("0.12")
        expect(page.locator("#lesson")).to_contain_text("only if it sees every tick")
        page.click("#stop")
        expect(field).to_have_value("0.25")


@pytest.mark.parametrize("how", ["Ctrl-C", "unplugging"])
def test_leaving_a_driving_robot_is_said_on_the_page_and_in_the_terminal(page, rig, how):
    hold(rig, 0.2, button=1)
    with started("live", "--no-browser", "--port", rig.port) as host:
        page.goto(first_line(host))
        expect(page.locator("#state")).to_have_text("running")
        if how == "unplugging":
            rig.plug(False)
        else:
            host.send_signal(signal.SIGINT)
        said = host.communicate(timeout=20)[1]
    assert STILL_DRIVING in said and "Traceback" not in said
    assert host.returncode == (how == "unplugging")
    expect(page.get_by_role("alert")).to_contain_text("may still be driving")
    expect(page.locator("#stop")).to_be_disabled()
    assert len(rig.motor_pins_high_s) % 2
