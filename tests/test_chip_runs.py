"""Runs on the real rp2 MicroPython, in the emulator. `benchmarks.chip` has longer ones."""

from pathlib import Path

import pytest

import foreflex
from benchmarks import chip_trials as trials
from benchmarks.line import on_the_chip
from foreflex.records.tasks import built_in_tasks
from tests.support.emulator import longest_gap_s, needs_emulator

pytestmark = needs_emulator


@pytest.fixture(scope="module")
def eventful():
    with trials.booted(trials.Eventful(trials.PICO)) as both:
        yield both


@pytest.mark.parametrize("task", trials.PICO_TASKS)
def test_every_rule_learns_the_same_bits_as_on_cpython_with_stack_to_spare(eventful, task):
    runs = trials.every_rule(*eventful, task)
    for rule, run in runs.items():
        assert run.identical and run.spare_stack_bytes >= 1024, rule
    default = runs[built_in_tasks()[task].default_rule].result.weights
    assert any(default.data) or not default.data


def test_forage_keeps_time_while_requests_leave_garbage(eventful):
    pico, robot = eventful
    live = {name: v for name, v in robot.settings().items() if robot.parameters[name].live}
    run = robot.start(robot.prepare("forage", settings=trials.HURRIED), 1)
    pico.forget()
    robot.set(live)
    ticks = list(pico.ticks)
    run.close()
    assert max(tick.duration_s for tick in ticks) < 0.002
    assert longest_gap_s(ticks) < 0.022  # a collection that goes round twice would take longer


@pytest.mark.parametrize("task", ["line", "race"])
def test_the_3pi_keeps_time_on_a_line_and_replays(task):
    run = on_the_chip(task, 3, {})
    assert run.identical and run.spare_stack_bytes >= 1024
    assert run.ticks["line_stage"][-1] == 1 and not run.ticks["overruns"].any()


@pytest.mark.parametrize("kind", trials.RULE_KINDS)
def test_a_users_setup_and_step_have_room_for_ten_nested_calls(kind):
    rooms = trials.nested_calls(kind)
    assert len(rooms) > 1 and min(map(min, rooms.values())) >= 10, rooms


def test_a_users_rule_learns_and_keeps_time():
    rule = Path(__file__).parents[1] / "examples" / "leaky_ico.py"
    with trials.booted(trials.Eventful(trials.PICO), rule) as (_, robot):
        result = robot.start(robot.prepare("avoid", rule), 2 / 60).wait()
    assert result.ended == "finished" and any(result.weights.data)
    assert result.health.mean_tick_s < 0.02


def test_avoid_learns_in_the_world_through_the_real_drivers_and_replays():
    with trials.on_the_floor(seed=1) as (pico, robot):
        run = trials.replayed(pico, robot, "avoid", "ico", seconds=30)
    # With its reflex alone it bumps some eight times in so long.
    assert run.identical and any(run.result.weights.data)
    assert 1 <= len(run.result.bumps_at_s) <= 3 and run.result.distance_m > 5


def test_the_uart_carries_a_whole_run_with_no_cable(tmp_path):
    with trials.booted(trials.Eventful(trials.PICO)) as (pico, _):
        pico.plug(False)
        with pico.connect(pico.uart_port) as robot:
            run = robot.start(robot.prepare("forage"), 2 / 60, log=tmp_path / "run.mcap")
            pico.forget()
            run.advance(1.8)
            assert longest_gap_s(pico.ticks) <= trials.LATE_GAP_S
            result = run.wait()  # its replies may crowd out the idle robot's frames, but no tick's
            assert foreflex.replay(result.log).identical and not result.frames_dropped
