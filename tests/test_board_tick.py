"""The tick with real drivers: no garbage, only small integers, on time, and over either link."""

import ast
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from foreflex_base.errors import ForeflexError
from foreflex_build.user_files import user_files
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.body import Body
from foreflex_sim.image import robot_image
from foreflex_sim.pins.plant import Floor
from foreflex_sim.profile import load_profile
from tests.support.rigs import (
    PICO_HEAP_BYTES,
    ROBOTS,
    connected,
    flashed,
    modules,
    needs_micropython,
    press,
)

pytestmark = needs_micropython

# Put before main.py: `ticks` counts from a run's start. The linker hides the gate's own count.
COUNT = """
from foreflex_fw.boards.realtime import RealTimeRobot, Robot
ticks, plain_start, plain_tick = -1, Robot.start, Robot.tick

def start(*arguments):
    global ticks
    plain_start(*arguments)
    ticks = 0

def tick(robot):
    global ticks
    plain_tick(robot)
    ticks += ticks >= 0

Robot.start, Robot.tick = start, tick
"""
# `enter` and `leave` bracket each tick of a 12 s run, and the wait after it.
BRACKET = """
def bracketed(method):
    def call(robot):
        if robot.fault or not 0 <= ticks <= 598:
            return method(robot)
        enter()
        try:
            method(robot)
        finally:
            leave()
    return call

RealTimeRobot.timed_tick = bracketed(RealTimeRobot.timed_tick)
RealTimeRobot.serve_until_due = bracketed(RealTimeRobot.serve_until_due)
"""
LOCK_HEAP = "from micropython import heap_lock as enter, heap_unlock as leave\n"
CHECK_INTEGERS = """
import builtins
checking = False

def enter():
    global checking
    checking = True

def leave():
    global checking
    checking = False

def fits(value):
    if checking and type(value) is int and not -2**30 <= value < 2**30:
        raise OverflowError(value)
    return value

builtins.fits = fits
from foreflex_fw.boards import realtime
realtime.heap_lock = realtime.heap_unlock = int  # the checks themselves allocate
"""
ENCODER = "lib/foreflex_fw/parts/encoders.py"


class CheckEveryInteger(ast.NodeTransformer):
    """Passes all that is computed, returned or loaded from a vector through `fits`."""

    def visit_FunctionDef(self, node):
        if not node.decorator_list or not re.search(
            "viper|asm_pio", ast.unparse(node.decorator_list[0])
        ):
            node.body = self.generic_visit(ast.Module(node.body, [])).body
        return node

    def visit_AnnAssign(self, node):
        node.value = node.value and self.visit(node.value)
        return node

    def visit_AugAssign(self, node):
        return [self.generic_visit(node), ast.parse(f"fits({ast.unparse(node.target)})").body[0]]

    def checked(self, node):
        self.generic_visit(node)
        if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return node
        return ast.Call(ast.Name("fits"), [node], [])

    visit_BinOp = visit_UnaryOp = visit_Call = visit_Subscript = checked


def instrumented(image):
    return {
        name: ast.unparse(CheckEveryInteger().visit(ast.parse(source))).encode()
        for name, source in image.items()
    }


def forage(profile, folder, prelude, changed, seconds):
    """A run that roams, bumps, gets hungry, docks and charges. Returns its telemetry."""
    main = (prelude + COUNT + BRACKET).encode() + robot_image(profile)["main.py"]
    body = Body(load_arena("random", 1), profile, 1)
    files = changed | {"main.py": main}
    with flashed(profile, folder, linked=not changed, changed=files, plant=Floor(body)) as rig:
        robot = connected(rig)
        setup = robot.prepare("forage", settings={"battery.life_s": 10, "battery.charge_s": 1})
        run = robot.start(setup, seconds / 60, log=folder / "run.mcap")
        batches = []
        for batch in run.stream(0.2):
            batches.append(batch)
            rig.forced["bumper_left"] = 1 < run.robot_s < 1.3
            rig.forced["on_dock"] = 8 < run.robot_s < 10
    body.close()
    assert run.result.frames_dropped == 0 and not rig.resets
    return {name: [v for batch in batches for v in batch[name]] for name in batches[0]}


@pytest.mark.parametrize("name", ROBOTS)
def test_no_garbage_in_the_tick_or_the_wait(tmp_path, name):
    ticks = forage(load_profile(name), tmp_path, LOCK_HEAP, {}, 12)
    assert len(ticks["tick"]) == 600 and len(set(ticks["mode"])) >= 3
    assert set(ticks["overruns"]) == {0}
    assert 0 < max(ticks["loop_s"]) < 0.0005  # nothing waits, and bytecode takes no time here
    assert min(ticks["free_bytes"]) > 0


@pytest.mark.parametrize("name", ROBOTS)
def test_every_integer_fits_31_signed_bits(tmp_path, name):
    profile = load_profile(name)
    ticks = forage(profile, tmp_path, CHECK_INTEGERS, instrumented(modules()), 12)
    assert len(ticks["tick"]) == 600 and len(set(ticks["mode"])) >= 3


def test_the_check_finds_an_encoder_read_as_a_whole_word(tmp_path):
    profile = load_profile("xrp")  # its right encoder counts down from zero
    image = modules()
    image[ENCODER] = image[ENCODER].replace(b"right_sign * counts[4]", b"get_right()")
    with pytest.raises(Exception, match=r"OverflowError\(42949"):
        forage(profile, tmp_path, CHECK_INTEGERS, instrumented(image), 2)


def test_a_late_tick_is_counted_and_no_burst_follows(tmp_path):
    late = b"""
import time
Robot.tick = lambda robot: tick(robot) or ticks == 20 and time.sleep_ms(100)
"""
    main = COUNT.encode() + late + robot_image(load_profile("pico"))["main.py"]
    with flashed("pico", tmp_path, changed={"main.py": main}) as rig:
        robot = connected(rig)
        ticks = robot.start(robot.prepare("avoid"), 1 / 60).advance(2)
    assert list(ticks["overruns"]) == [0] * 20 + [1] * 30
    assert ticks["loop_s"][20] == pytest.approx(0.1, abs=0.002)
    assert rig.motor_pins_high_s[1] - rig.motor_pins_high_s[0] == pytest.approx(1.08, abs=0.025)


def test_all_telemetry_of_forage_fits_through_the_uart(tmp_path):
    with flashed("pico", tmp_path) as rig:
        rig.plug(False)
        robot = connected(rig, rig.uart_port)
        result = robot.start(robot.prepare("forage"), 20 / 60).wait()
    assert (result.ended, result.robot_s, result.frames_dropped) == ("finished", 20, 0)


@pytest.mark.parametrize("rate_hz", [25, 200])
def test_other_tick_rates_keep_time_and_their_range_sensors(tmp_path, rate_hz):
    with flashed("pico", tmp_path) as rig:
        robot = connected(rig)
        run = robot.start(robot.prepare("avoid", settings={"tick.rate_hz": rate_hz}), 2 / 60)
        ticks = run.advance(3)
        assert run.wait().frames_dropped == 0
    assert rig.motor_pins_high_s[1] - rig.motor_pins_high_s[0] == pytest.approx(2, abs=0.05)
    for side in ("left", "centre", "right"):
        assert sum(ticks[f"range_{side}_m"] > 0) >= min(rate_hz, 50) - 2


def test_the_firmware_runs_forage_in_a_picos_heap(tmp_path):
    """Objects are nearly twice the chip's size here, and the models share the heap."""
    with flashed("pico", tmp_path, heap_bytes=PICO_HEAP_BYTES) as rig:
        robot = connected(rig)
        for _ in range(2):
            result = robot.start(robot.prepare("forage"), 1 / 60).wait()
            robot.save_weights()
            assert result.ended == "finished"
        for _ in range(4):  # each builds a learner and a journal, which a fragmented heap cannot
            press(rig)
            rig.advance(0.3)
            status = robot.status()
            assert (status["state"], status["fault"]) == ("running", None)
            robot.stop()
            rig.advance(0.5)


def test_a_float_rule_keeps_out_of_the_xrps_psram_and_status_does_not_walk_it(tmp_path):
    show_use = b"""
import gc
def tick_and_show(robot):
    robot.brain.health[2] = gc.mem_alloc() if ticks < 400 else 7
    tick(robot)
Robot.tick = tick_and_show
"""
    rule = Path(__file__).parents[1] / "examples/leaky_ico_floats.py"
    main = COUNT.encode() + show_use + robot_image(load_profile("xrp"))["main.py"]
    files = user_files(rule) | {"main.py": main}
    with flashed("xrp", tmp_path, changed=files, heap_bytes=8_000_000) as rig:
        robot = connected(rig)
        used = robot.start(robot.prepare("avoid", rule), 1).advance(9)["free_bytes"][:400]
        assert robot.status()["free_bytes"] == 7
        robot.stop()
    assert used[2] - used[1] > 2000  # a tick, so 400 would come to far more than this:
    assert used.max() - used.min() < 300_000


def test_a_robot_without_dock_parts_avoids_but_refuses_to_dock(tmp_path):
    pico = load_profile("pico")
    bare = pico.with_keys("beacon-receivers", beacon=None).with_keys("dock-sensor", floor=None)
    bare = replace(bare, pins=replace(pico.pins, uart=None))
    with flashed(bare, tmp_path) as rig:
        robot = connected(rig)
        with pytest.raises(ForeflexError, match="dock needs the senses beacon and dock"):
            robot.prepare("dock")
        assert robot.start(robot.prepare("avoid"), 1 / 60).wait().distance_m > 0.1
