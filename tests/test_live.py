"""The live page, in headless Chromium, and who may reach it."""

# ruff: noqa: F811 (fixtures)

import http.client
import json
import re
import signal
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import foreflex
from benchmarks.link_trials import first_line, start_unattended, started, virtual
from foreflex.live.page import LivePage
from tests.support.pages import browsers, new_page, page, until_inked  # noqa: F401


@pytest.fixture
def served():
    with foreflex.simulate() as robot, LivePage(robot, robot.prepare("avoid")) as live:
        yield live


def test_a_run_is_shown_tuned_and_stopped_from_its_page(page, tmp_path):
    options = "--live", "--no-browser", "--json", "--minutes", 2, "--log", tmp_path / "run.mcap"
    with started("run", "forage", *options) as host:
        page.goto(host.stderr.readline())
        expect(page.locator("#state")).to_have_text("running")
        expect(page.locator("#key")).to_contain_text("obstacle")
        for name in "td_error", "charge", "weight_reflex":
            expect(page.locator(f"#plots [data-signal={name}]")).to_contain_text(
                re.compile(r" -?\d")
            )
        expect(page.locator("#weights")).to_contain_text("avoid.ico")
        until_inked(page, ".floor", "blue", 100)

        page.select_option("#add", "speed_m_s")
        page.get_by_role("slider", name="drive.speed_m_s").fill("10")
        expect(page.locator("[data-signal=speed_m_s]")).to_have_text("speed_m_s 0.1 m/s")
        until_inked(page, ".plot canvas", "blue", 0)
        field = page.get_by_role("spinbutton", name="drive.speed_m_s")
        field.fill("9")
        field.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("give a number from 0")
        expect(field).to_have_value("0.1")
        assert page.locator("#first .setting").count() <= 10
        page.click("#more-title")
        expect(page.get_by_role("slider", name="bank.filters")).to_be_disabled()
        shown = page.locator(".setting > span").all_inner_texts()
        assert "battery.life_s" in shown and not {"iso.rate", "dock.give_up_s"} & {*shown}

        page.click("#stop")
        expect(page.locator("#state")).to_have_text("stopped")
        assert json.loads(host.communicate(timeout=20)[0])["ended"] == "stopped"
    log = foreflex.load_log(tmp_path / "run.mcap")
    assert [change.settings for change in log.changes] == [{"drive.speed_m_s": 0.1}]
    assert foreflex.replay(log.path).identical


def test_attaching_and_leaving_do_not_disturb_a_run(page):
    with virtual() as port:
        with foreflex.connect(port) as robot:
            robot.call("name", name="<img src=x>")
            start_unattended(robot, "avoid")
            before = robot.status()["run"], robot.settings()
        for leave in signal.SIGINT, signal.SIGKILL:
            with started("live", "--no-browser", "--port", port) as host:
                page.goto(first_line(host))
                expect(page.locator("#state")).to_have_text("running")
                expect(page.locator("#about")).to_contain_text("<img src=x>")
                expect(page.locator("#key")).to_contain_text("odometry")
                if leave == signal.SIGKILL:
                    page.goto("about:blank")
                host.send_signal(leave)
                assert host.wait(20) == (0 if leave == signal.SIGINT else -9)
        with foreflex.connect(port) as robot, robot.watch() as watch:
            assert not watch.advance(0.6)["state"].any()
            assert (robot.status()["run"], robot.settings()) == before


def test_no_slip_of_a_key_or_the_wheel_sends_full_speed(page, tmp_path):
    with started("run", "avoid", "--live", "--no-browser", "--log", tmp_path / "run.mcap") as host:
        page.goto(host.stderr.readline())
        expect(page.locator("#state")).to_have_text("running")
        field = page.get_by_role("spinbutton", name="drive.speed_m_s")
        field.fill("")
        field.press_sequentially("0,1\n")
        expect(field).to_have_value("0.1")
        field.hover()
        page.mouse.wheel(0, -100)
        field.press("ArrowUp")
        expect(field).to_have_value("0.11")
        for key in "End", "PageUp", "ArrowLeft":
            page.get_by_role("slider", name="drive.speed_m_s").press(key)
        expect(field).to_have_value("0.1")
        for typed in "1,000", "0.1.1", "":
            field.fill(typed)
            field.press("Enter")
            expect(field).to_have_value("0.1")
            expect(page.get_by_role("alert")).to_contain_text(f"cannot be '{typed}'")
        page.keyboard.press("Escape")
        host.communicate(timeout=20)
    sent = [change.settings for change in foreflex.load_log(tmp_path / "run.mcap").changes]
    assert sent == [{"drive.speed_m_s": speed} for speed in (0.1, 0.11, 0.1)]


def test_the_page_of_a_suspended_server_says_that_stop_has_not_arrived(page):
    with virtual() as port:
        with foreflex.connect(port) as robot:
            start_unattended(robot, "avoid")
        with started("live", "--no-browser", "--port", port) as host:
            page.goto(first_line(host))
            expect(page.locator("#state")).to_have_text("running")
            host.send_signal(signal.SIGSTOP)
            try:
                expect(page.locator("#state")).to_have_text("no answer")
                expect(page.get_by_role("alert")).to_contain_text("may still be driving")
                expect(page.get_by_role("slider", name="drive.speed_m_s")).to_be_disabled()
                page.click("#stop")
                expect(page.get_by_role("alert")).to_contain_text("STOP has not reached")
            finally:
                host.send_signal(signal.SIGCONT)
            expect(page.locator("#state")).to_have_text("stopped")
            expect(page.get_by_role("alert")).to_have_count(0)


def test_only_its_own_page_on_this_computer_is_served(served):
    address = urlsplit(served.url)
    assert served.server.listener.getsockname()[0] == "127.0.0.1"

    def get(path="/", **headers):
        connection = http.client.HTTPConnection(address.netloc)
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            return response.status, response.getheader("Content-Security-Policy")

    assert get()[0] == 200 and "frame-ancestors 'none'" in get()[1]
    assert get(Host=f"localhost:{address.port}")[0] == 200
    assert get(Host=f"example.org:{address.port}")[0] == 403
    assert get(Origin="http://example.org")[0] == 403
    assert get("/../server.py")[0] == 404
    for origin in None, "null", "http://example.org", f"http://127.0.0.1:{address.port + 1}":
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://{address.netloc}/socket", origin=origin, proxy=None)


def test_the_map_of_places_is_drawn_once_the_dock_is_found(page):
    with foreflex.simulate("empty") as robot, LivePage(robot, robot.prepare("dock")) as live:
        run = robot.start(live.feed.setup, 3)
        run.advance(120)
        page.goto(live.url)
        expect(page.locator("#state")).to_have_text("starting")
        live.attend(run, lambda robot_s: robot_s > 120.2 and run.close())
        expect(page.locator("#time")).to_have_text("2:00")
        until_inked(page, ".floor", "pink", 1000)


def test_nonsense_is_ignored_and_a_stop_before_the_start_holds(served):
    robot, netloc = served.robot, urlsplit(served.url).netloc
    before = robot.settings()
    with connect(f"ws://{netloc}/socket", origin=f"http://{netloc}", proxy=None) as socket:
        assert json.loads(socket.recv())["kind"] == "setup"
        for text in "{", "[]", '{"set": 1}', '{"speed": 0}', '{"set": {"x": 1}}', '{"do": "start"}':
            socket.send(text)
        socket.send('{"stop": true}')
        socket.ping().wait(20)
        while robot.status()["state"] == "idle":
            served.obey()
    assert robot.settings() == before and served.pace.speed == 1
    with pytest.raises(foreflex.ForeflexError, match="stopped"):
        robot.start(served.feed.setup, 1)
