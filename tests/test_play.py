"""`foreflex play` in real browsers: by pointer and by keyboard alone, on a laptop and a phone."""

# ruff: noqa: F811 (fixtures)

import shutil
import tomllib
from pathlib import Path

import pytest
from playwright.sync_api import expect

import foreflex
from tests.support.pages import (  # noqa: F401
    CUT_OFF,
    LAPTOP,
    PHONE,
    browsers,
    new_page,
    page,
    serving,
    tab_to,
    until_inked,
    until_text,
)

EXAMPLES = Path(__file__).parents[1] / "examples"
BROWSERS = pytest.mark.parametrize("browser", ["chromium", "firefox"])
MIRRORED = {"learn.wiring": "mirrored"}
CLICK = "(selector) => document.querySelector(selector).click()"
CHOOSE = """([selector, value]) => {
    Object.assign(document.querySelector(selector), { value }).dispatchEvent(new Event("change"));
}"""


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "runs"


def only_log(runs):
    (path,) = runs.iterdir()
    return foreflex.load_log(path)


def drag(page, *points_m):
    """Across the floor of an arena 2 m square."""
    box = page.locator(".floor").first.bounding_box()
    pixels = (min(box["width"], box["height"]) - 8) / 2
    for at, (x_m, y_m) in enumerate(points_m):
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x + x_m * pixels, y - y_m * pixels, steps=3)
        if not at:
            page.mouse.down()
    page.mouse.up()


def saved_arena(page):
    with page.expect_download() as download:
        page.click("#save")
    return tomllib.loads(download.value.path().read_text())


def test_things_are_dragged_and_the_arena_is_saved(page, runs):
    Path("room.toml").write_text(
        "size_m = [2, 2]\n[dock]\nat_m = [0.7, 0.7]\n"
        "[[box]]\nat_m = [0, 0.5]\nsize_m = [0.2, 0.2]\n"
    )
    with foreflex.simulate("room.toml") as robot:
        start = robot.simulator.body.world.attitude()[0][:2]
    with serving(foreflex.play, arena="room.toml") as url:
        page.goto(url)
        expect(page.locator("#state")).to_have_text("ready")
        expect(page.locator("#stop")).to_be_hidden()
        until_inked(page, ".floor", "blue", 100)
        drag(page, start, (-0.7, -0.7))
        page.click("#step")
        expect(page.locator("#state")).to_have_text("paused")
        drag(page, (0.05, 0.5), (-0.65, -0.7))
        expect(page.get_by_role("alert")).to_contain_text("on the robot")
        page.click("#dismiss")
        expect(page.get_by_role("alert")).to_have_count(0)
        drag(page, (0.05, 0.5), (0.45, 0))
        drag(page, (0.7, 0.7), (-0.6, 0.6))
        page.click("#add-line")
        drag(page, (0, -0.3), (0.5, -0.3), (0.5, -0.8), (0, -0.8), (0, -0.32))
        expect(page.locator("#key")).to_contain_text("tape")
        page.click("#cross-beacon")
        expect(page.locator("#cross-beacon")).to_have_attribute("aria-pressed", "true")
        page.click("#step")
        expect(page.locator("#time")).to_have_text("0:00.020")
        arena = saved_arena(page)
    expect(page.get_by_role("alert")).to_contain_text("laboratory has closed")
    assert arena["box"][0]["at_m"] == pytest.approx([0.4, 0], abs=0.01)
    assert arena["dock"]["at_m"] == pytest.approx([-0.6, 0.6], abs=0.01)
    assert arena["change"] == [{"at_s": 0, "swap_receivers": True}]
    (tape,) = arena["line"]
    assert tape["closed"] and tape["points_m"][3] == pytest.approx([0.5, -0.3], abs=0.01)
    log = only_log(runs)
    assert len(log["tick"]) == 2 and len(log.changes) == 4
    assert log["truth_x_m"][0] == pytest.approx(-0.7, abs=0.01)


@BROWSERS
def test_a_lesson_by_keyboard_alone(new_page, browser, runs):
    page = new_page(browser)
    keys = page.keyboard
    with serving(foreflex.play, arena="empty", settings=MIRRORED) as url:
        page.goto(url)
        until_text(page, "#lesson", "has not happened yet")
        tab_to(page, "#speed")
        keys.press("End")
        tab_to(page, "#add-cylinder")
        keys.press("Enter")
        until_text(page, "#hint", "post 1")
        keys.press("ArrowLeft")
        keys.press("n")
        until_text(page, "#hint", "the dock")
        tab_to(page, "#add")
        keys.type("turn")
        keys.press("Enter")
        until_text(page, "#plots", r"^turn_rad_s \S+ rad/s\s+(range|\+)")
        tab_to(page, "[role=spinbutton][aria-label='ico.rate']")
        keys.press("Control+a")
        keys.type("2")
        keys.press("Enter")
        until_text(page, ".setting.changed", "ico.rate")
        until_text(page, "#meaning", "learning rate")
        page.reload()
        until_text(page, "#plots", "^turn_rad_s")
        assert page.evaluate("() => document.querySelectorAll('.plot').length") == 4
        tab_to(page, "#start")
        keys.press("Space")
        until_text(page, "#lesson", r"weight of \w+ rose by")
        keys.press("Escape")
        until_text(page, "#state", "paused")
        for lane in 1, 4, 5:
            until_inked(page, f"#mechanism :nth-child({lane}) canvas", "blue", 20)
    log = only_log(runs)
    assert log.setup.settings["ico.rate"] == 2 and len(log.setup.arena.cylinder) == 1
    assert foreflex.replay(log.path).identical


@BROWSERS
def test_nothing_is_cut_off_on_a_laptop_or_a_phone(new_page, browser):
    page = new_page(browser)
    quick = {"dock.wander_min_s": 0, "dock.wander_max_s": 0, "drive.speed_m_s": 0.234567}
    with serving(foreflex.play, "dock", beside="ico", arena="empty", settings=quick) as url:
        page.goto(url)
        until_text(page, "#state", "ready")
        page.evaluate(CHOOSE, ["#speed", "16"])
        page.evaluate(CLICK, "#start")
        until_text(page, "#lesson", "got a reward")
        page.evaluate(CLICK, "#start")
        until_text(page, "#state", "paused")
        page.evaluate(CHOOSE, ["#add", "odometry_x_m"])
        for name in "odometry_y_m", "odometry_heading_rad":
            page.evaluate(CHOOSE, [".plot > select", name])
        until_text(page, ".plot .lane", r"x_m \S+ m\s.*y_m \S+ m\s*$")
        until_text(page, ".plot .lane + .lane", r"heading_rad \S+ rad")
        page.evaluate(CLICK, "#more-title")
        for size in LAPTOP, PHONE:
            page.set_viewport_size(size)
            until_inked(page, ".station + .station .floor", "blue", 20)
            assert page.evaluate(CUT_OFF) == []
            assert page.evaluate("() => document.documentElement.scrollWidth") <= size["width"]
        until_text(page, "#policy", "goes straight")
        until_text(page, "#weights", "goes straight")
        page.evaluate(CHOOSE, ["#whose", "1"])
        until_text(page, "#mechanism", "Product")


def test_a_users_text_stays_text_and_a_refusal_reaches_one_tab(new_page):
    rule = Path("<img src=x>", "mine.py")
    rule.parent.mkdir()
    shutil.copy(EXAMPLES / "one_step_q.py", rule)
    shutil.copy(EXAMPLES / "lamp_arena.toml", "<b>arena.toml")
    one, other = new_page(), new_page()
    with serving(foreflex.play, "avoid", rule, arena="<b>arena.toml") as url:
        for tab in one, other:
            tab.goto(url)
            expect(tab.locator("#policy")).to_contain_text("counted from a few tries")
        expect(one.locator("#arena option:checked")).to_have_text("<b>arena.toml")
        one.fill("#seed", "<img src=x>")
        one.press("#seed", "Enter")
        expect(one.get_by_role("alert")).to_contain_text("<img src=x>")
        expect(one.locator("#seed")).to_have_value("1")
        one.select_option("#rule", "iso")
        expect(other.locator("#title")).to_have_text("avoid by iso")
        expect(other.get_by_role("alert")).to_have_count(0)
        assert not one.locator("img").count()


def test_a_race_shows_its_laps_and_what_it_learned_of_the_track(page):
    with serving(foreflex.play, "race", arena="oval") as url:
        page.goto(url)
        until_text(page, "#lesson", "slow lap")
        page.select_option("#speed", "16")
        page.click("#start")
        until_text(page, "#lesson", r"knows a lap of \d\.\d m.* up to [\d.]+ m/s")
        until_text(page, "#lap-plots", r"Lap time.*\d s")
        until_text(page, "#key", "planned speed")
        until_inked(page, "#course canvas", "blue", 20)
        assert page.evaluate(CUT_OFF) == []
