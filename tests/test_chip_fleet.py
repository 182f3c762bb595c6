"""The commands for a real robot, on the real rp2 MicroPython and littlefs, in the emulator."""

import json

import numpy as np
import pytest
import serial

import foreflex
from benchmarks import chip_trials as trials
from benchmarks.planted import Builder
from foreflex.device.selftest import selftest
from foreflex_sim.wiring import DOCK_BEACON_PIN
from tests.support.commands import output, refusal
from tests.support.emulator import EmulatedPico, firmware_files, needs_emulator

pytestmark = needs_emulator


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_flashing_a_blank_board_cut_short_and_then_over_a_run():
    with EmulatedPico(plant=trials.Eventful(trials.PICO)) as pico:
        port = "--port", pico.port
        pico.wait_for_port()
        pico.advance(0.5)
        pico.cut_power_in_write(80)
        assert "the connection was lost" in refusal("flash", "--robot", "pico", *port)
        assert "main.py" not in pico.files() and "robot.json" in pico.files()
        pico.wait_for_port()
        assert "pico on Raspberry Pi Pico with RP2040" in output("flash", *port)
        assert pico.files().items() > firmware_files().items() and pico.motor_pins_high_s == []

        output("run", "avoid", *port, "--detach", "--save", "robot")
        pico.advance(2)
        assert "up to date" in output("flash", *port)
        assert len(pico.motor_pins_high_s) == 2 and pico.resets == ["power"]
        pulled = foreflex.pull(pico.port)
    (journal,) = pulled.journals
    assert journal.ended == "stopped" and "bump left" in [event.what for event in journal.events]
    assert any(pulled.weights.data) and pulled.weights.crc32 == journal.weights_crc32


def test_button_runs_keep_the_old_weights_or_the_new_through_a_power_cut():
    with EmulatedPico(firmware_files(), plant=trials.Eventful(trials.PICO)) as pico:
        outcomes = trials.cuts_while_saving(pico, every=4)
    assert outcomes.keys() == {"old", "new"}


def test_the_selftest_names_planted_faults_and_passes_a_sound_robot():
    with trials.booted() as (pico, robot):
        checked = selftest(robot, Builder(pico))
        assert {finding.verdict for finding in checked.findings} == {"ok"} and checked.stored
        faults = {"left encoder reversed", "receivers swapped"}
        pico.faults |= faults
        assert set(selftest(robot, Builder(pico, spins=False)).faults) == faults


def test_the_board_runtime_gives_the_same_bits_as_cpython():
    words = "run", "avoid", "--minutes", 0.1, "--no-log", "--json"
    with EmulatedPico() as pico:
        pico.wait_for_port()
        on_board = json.loads(output(*words, "--runtime", "board", "--port", pico.port))
    here = json.loads(output(*words))
    assert on_board["health"]["board"].endswith("RP2040") and here["bumps_at_s"]
    assert on_board | {"wall_s": 0, "health": None} == here | {"wall_s": 0}


def test_the_dock_sends_eight_fading_bursts_every_40_ms_and_goes_dark_on_ctrl_c():
    with EmulatedPico() as pico:
        pico.wait_for_port()
        assert "dock on Raspberry Pi Pico" in output("flash", "--dock", "--port", pico.port)
        pico.advance(0.2)
        pico.outputs.clear()
        pico.advance(0.1)
        edges = [(at_s, duty) for at_s, gpio, duty in pico.outputs if gpio == DOCK_BEACON_PIN]
        first = next(at for at, (_, duty) in enumerate(edges) if duty > 0.49)
        times_s, duties = np.transpose(edges[first : first + 17])
        assert np.diff(times_s[::2]) == pytest.approx([0.002] * 7 + [0.026], abs=2e-4)
        assert np.diff(times_s)[::2] == pytest.approx([0.0006] * 8, abs=1e-4)
        reach = np.sqrt(np.sin(np.pi * duties[:16:2]))
        assert reach == pytest.approx(np.arange(8, 0, -1) / 8, abs=0.01) and not any(duties[1::2])
        with serial.serial_for_url(pico.port) as port:
            port.write(b"\x03")
            pico.advance(0.2)
        assert pico.pads.output(DOCK_BEACON_PIN) == 0 and pico.outputs[-1][0] < pico.now_s - 0.1
