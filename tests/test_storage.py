"""What a robot keeps: records through cuts and a full flash, button runs, and their journals."""

import builtins
import errno
import struct
import zlib
from array import array
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreflex.control.simulation import simulate
from foreflex.device.journals import Journal, stored
from foreflex_fw.boards.lockstep import Lockstep
from foreflex_fw.core.declarations import Refusal
from foreflex_fw.core.gate import REASONS
from foreflex_fw.storage import journal, store
from foreflex_fw.storage.store import Store
from tests.support.readings import ABOUT, PLACE

MILLION = 10**6


class PowerCut(BaseException):
    pass


def failing_after(monkeypatch, room, failure):
    """Let `room` more bytes reach the flash."""

    class File:
        def __init__(self, path):
            self.file = Path(path).open("wb")  # noqa: SIM115

        def __enter__(self):
            return self

        def __exit__(self, *_):
            self.file.close()

        def write(self, data):
            nonlocal room
            data = bytes(data)
            self.file.write(data[: max(room, 0)])
            room -= len(data)
            if room < 0:
                raise failure

    def open_file(path, mode):
        return File(path) if mode == "wb" else builtins.open(path, mode)  # noqa: PTH123

    monkeypatch.setattr(store, "open", open_file, raising=False)


def version(number):
    return {"number": number}, bytes(array("i", range(number, number + 140)))


@pytest.mark.parametrize("earlier", range(4))
def test_a_save_cut_at_every_byte_leaves_the_old_or_the_new_whole(tmp_path, monkeypatch, earlier):
    flash = Store(str(tmp_path))
    for number in range(earlier):
        flash.write("weights", *version(number))
    old = version(earlier - 1) if earlier else None
    # Cut after cut, with no good save between them.
    for room in range(10_000):
        failing_after(monkeypatch, room, PowerCut)
        try:
            flash.write("weights", version(9)[0], array("i", version(9)[1]))
        except PowerCut:
            assert flash.read("weights") == old
        else:
            break
    assert room > 560 and flash.read("weights") == version(9)


def test_damage_to_any_byte_falls_back_to_the_save_before(tmp_path):
    flash = Store(str(tmp_path))
    flash.write("weights", *version(1))
    flash.write("weights", *version(2))
    newest = tmp_path / "foreflex.weights.1"
    whole = newest.read_bytes()
    for at in range(len(whole) + 1):
        newest.write_bytes(whole[:at] + bytes([(whole + b"x")[at] ^ 0x80]) + whole[at + 1 :])
        assert flash.read("weights") == version(1)


@pytest.mark.parametrize("saves", [1, 3, 8, 21])
def test_the_last_eight_versions_can_be_read(tmp_path, saves):
    flash = Store(str(tmp_path))
    for number in range(saves):
        flash.write("weights", *version(number))
    kept = [version(number) for number in reversed(range(saves))][:8]
    assert [flash.read("weights", back) for back in range(20)] == kept + [None] * (20 - len(kept))


def test_a_newer_formats_record_is_neither_read_nor_replaced(tmp_path):
    body = struct.pack(store.HEADER, store.MAGIC, store.FORMAT + 1, 1, 3) + b"{}\n"
    (tmp_path / "foreflex.weights.0").write_bytes(body + struct.pack("<I", zlib.crc32(body)))
    with pytest.raises(Refusal, match="a newer foreflex"):
        Store(str(tmp_path)).write("weights", {})


class Desk:
    """The firmware with a finger on its button. A new one on the same folder is a power cycle."""

    def __init__(self, folder, **defaults):
        self.lockstep = Lockstep(defaults, str(folder), ABOUT)
        self.robot, self.readings = self.lockstep.robot, self.lockstep.board.readings
        self.readings[PLACE["battery_v"]] = 4800
        self.wait(5)

    def wait(self, ticks):
        for _ in range(ticks):
            for side, duty in enumerate((self.lockstep.board.left, self.lockstep.board.right)):
                self.readings[side] = self.readings[side] + duty // 250 & 0xFFFF
            self.robot.tick()
            self.robot.serve()

    def hold(self, place, ticks):
        self.readings[place] = 1
        self.wait(ticks)
        self.readings[place] = 0
        self.wait(5)

    def click(self):
        self.hold(PLACE["button"], 5)

    def learn(self):
        """Come near a wall, and bump into it."""
        for range_mm in (*range(250, 20, -10), 2000):
            self.readings[PLACE["range_left_m"]] = range_mm
            self.readings[PLACE["bumper_left"]] = range_mm < 50
            self.wait(1)

    @property
    def state(self):
        return REASONS[self.robot.gate.reason]

    @property
    def weights(self):
        return self.robot.brain.context.weights.dump()

    def journal(self, slot):
        return Journal.from_robot(*self.robot.saved.store.read(f"journal{slot}"))


def test_button_runs_go_on_learning_through_power_off(tmp_path):
    desk = Desk(tmp_path)
    desk.robot.saved.save_name("ada")
    desk.robot.saved.save_settings({"button.run_s": 2 * MILLION, "of.another_release": 1})
    learned = [desk.weights]
    for ending in "button", "finished":
        desk = Desk(tmp_path)
        assert (desk.state, desk.weights, desk.robot.saved.name) == ("idle", learned[-1], "ada")
        desk.click()
        desk.learn()
        desk.click() if ending == "button" else desk.wait(100)
        assert desk.state == ending and desk.weights not in learned
        learned.append(desk.weights)
        assert desk.journal(len(learned) - 1).weights_crc32 == f"{zlib.crc32(desk.weights):08x}"
    assert desk.journal(2).robot_s == 2
    desk.click()
    desk.learn()  # and the power goes in mid-run
    assert Desk(tmp_path).weights == learned[-1]


@pytest.mark.parametrize(
    ("frozen", "battery_mv", "record"),
    [(False, 4800, "weights"), (False, 3000, "unfinished"), (True, 4800, None), (True, 3000, None)],
)
def test_only_a_sound_run_that_learned_replaces_the_stored(tmp_path, frozen, battery_mv, record):
    desk = Desk(tmp_path)
    desk.click(), desk.learn(), desk.click()
    trained, flash = desk.weights, desk.robot.saved.store
    list(desk.robot.change({"learn.frozen": frozen}))
    desk.robot.prepare("avoid", "iso", 1, {}, None)
    desk.robot.start(60, None, True)
    desk.learn()
    desk.readings[PLACE["battery_v"]] = battery_mv
    desk.wait(60)
    assert flash.read("journal2")[0]["saved"] == record
    assert flash.read("weights", back=int(record == "weights"))[1] == trained
    assert frozen or flash.read(record)[1] == desk.weights != trained


def test_the_button_resumes_weights_of_another_shape(tmp_path):
    desk = Desk(tmp_path)
    desk.robot.prepare("avoid", "iso", 1, {"bank.filters": 3 * MILLION}, None)
    desk.robot.start(60, None, True)
    desk.learn()
    desk.wait(60)
    again = Desk(tmp_path)
    again.click()
    assert (again.state, again.robot.brain.rule_name) == ("running", "iso")
    assert len(again.weights) == len(desk.weights) and any(again.weights)


def test_only_a_whole_click_starts_a_run(tmp_path):
    desk = Desk(tmp_path)
    desk.hold(PLACE["button"], 2)  # a glitch
    assert desk.state == "idle"
    desk.click()
    desk.hold(PLACE["button"], 100)  # the press that stops it
    assert desk.state == "button"
    list(desk.robot.change({"button.starts": False}))
    desk.click()
    assert desk.state == "button"


def test_a_full_flash_keeps_the_old_weights_and_says_so(tmp_path, monkeypatch):
    desk = Desk(tmp_path)
    desk.click(), desk.learn(), desk.click()
    saved, files = desk.weights, sorted(tmp_path.iterdir())
    failing_after(monkeypatch, 30, OSError(errno.ENOSPC, "full"))
    desk.click(), desk.learn(), desk.click()
    assert "flash is full" in str(desk.robot.fault) and desk.weights != saved
    assert Desk(tmp_path).weights == saved and sorted(tmp_path.iterdir()) == files


@settings(max_examples=8, derandomize=True, deadline=None)
@given(
    st.sampled_from([600, 601, 602, 1201, 1202, 2404]) | st.integers(0, 5000), st.integers(1, 24)
)
def test_a_journal_of_any_length_adds_up_in_the_same_memory(tmp_path_factory, seconds, ticks_over):
    brain = Desk(tmp_path_factory.mktemp("flash"), **{"tick.rate_hz": 25 * MILLION}).robot.brain
    notes, ticks = journal.Journal(brain, 25 * seconds + ticks_over), 25 * seconds + ticks_over
    for tick in range(ticks):
        brain.senses.readings[PLACE["bumper_right"]] = tick % 175 == 0
        brain.senses.readings[PLACE["battery_v"]] = 9000 - tick // 25
        brain.senses.moved_um[0] = brain.senses.moved_um[1] = -4000
        notes.step(tick)
    fields, parts = notes.record(ticks, "finished")
    data = b"".join(map(bytes, parts))
    found = Journal.from_robot(fields | {"number": 1, "firmware": "", "weights_crc32": ""}, data)
    assert len(data) < 15_300 and min(seconds, 300) < len(found.periods) <= 601
    assert found.periods[-1].to_s == ticks / 25
    for period in found.periods:
        inside = range(round(25 * period.from_s), round(25 * period.to_s))
        assert period.bumps == sum(tick % 175 == 0 for tick in inside)
        assert period.distance_m == pytest.approx(0.004 * len(inside))
        assert period.battery_v == (9000 - inside[-1] // 25) / 1000
    assert [event.at_s for event in found.events] == list(range(0, seconds + 1, 7))[:400]
    assert len(found.events) + found.events_lost == found.bumps


def test_a_journal_agrees_with_the_telemetry_and_the_last_eight_are_kept():
    hungry = {"battery.life_s": 20, "battery.charge_s": 1, "battery.hungry": 0.45}
    with simulate(seed=3) as robot:
        run = robot.start(robot.prepare("forage", settings=hungry), 2)
        firmware = robot.simulator.runtime.lockstep.robot
        firmware.journal = journal.Journal(firmware.brain, 6000)
        ticks = run.advance(120)
        result = run.wait()
        (found,), _ = stored(robot)
        for _ in range(9):
            robot.call("start", run=robot.prepare("avoid").run, ticks=1, attended=False)
            robot.stop()
        robot.start(robot.prepare("avoid"), 0.001).wait()  # attended, so it has a log instead
        assert [kept.number for kept in stored(robot)[0]] == list(range(3, 11))

    def times_s(what):
        return [event.at_s for event in found.events if event.what.startswith(what)]

    pressed = ticks["bumper_left"] + ticks["bumper_right"] > 0
    fresh = [t / 50 for t in pressed.nonzero()[0] if not pressed[max(t - 10, 0) : t].any()]
    assert times_s("bump") == fresh and found.contact_s == pressed.sum() / 50 > 0
    docked_s = [each.start_s + each.duration_s for each in result.attempts if each.docked]
    assert times_s("docked") == pytest.approx(docked_s) and found.docked == len(docked_s)
    assert len(times_s("flat")) == found.flat_batteries == result.flat_batteries > 0
    assert found.distance_m == pytest.approx(result.distance_m, rel=0.05)
    assert found.weights_crc32 == result.weights_crc32
