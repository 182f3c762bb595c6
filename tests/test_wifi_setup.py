"""`foreflex wifi` over a virtual USB cable, and virtual robots as on Wi-Fi."""

import io
import json
import stat
import sys
from contextlib import ExitStack

import pytest

import foreflex
from foreflex.device import devices, keys, wireless
from foreflex_sim.pins.rig import Rig
from tests.support import wifi_trials as trials
from tests.support.air import NETWORK, PASSWORD, free_port
from tests.support.commands import command, output, refusal
from tests.support.rigs import needs_micropython


@pytest.fixture(autouse=True)
def alone(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "comports", list)
    monkeypatch.setattr("foreflex.device.uf2.mount_points", list)
    monkeypatch.setattr(wireless, "UDP_PORT", free_port())
    monkeypatch.delenv(devices.MORE_PORTS, raising=False)
    monkeypatch.setenv(keys.KEYS, str(tmp_path / "keys"))


@pytest.fixture
def plug_in(tmp_path):
    with ExitStack() as stack:

        def plug_in(profile):
            rig = stack.enter_context(Rig(profile, tmp_path))
            rig.mcu.flash_write_s = 0
            rig.install_firmware()
            rig.mcu.wlan.networks[NETWORK] = PASSWORD
            stack.enter_context(rig.running())
            return rig

        yield plug_in


@pytest.fixture
def typing(monkeypatch):
    return lambda text: monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode()))
    )


@needs_micropython
def test_from_off_to_joined_to_its_own_network_to_off(plug_in, typing):
    rig = plug_in("xrp")
    cable = "--port", rig.port
    assert "Wi-Fi is off" in output("wifi", *cable)
    typing(f"\ufeff{PASSWORD}\r\n")
    said = output("wifi", "--join", NETWORK, *cable)
    (known,), _ = keys.known_robots()
    path = keys.key_file(known.serial)
    assert f"--port {known.serial}" in said and PASSWORD not in said + path.read_text()
    assert [stat.S_IMODE(p.stat().st_mode) for p in (path, path.parent)] == [0o600, 0o700]
    assert known.hostname is None  # so that no test looks a name up
    output("name", "ada", *cable)

    typing("wrong horse")
    said = refusal("wifi", "--join", NETWORK, *cable)
    assert "refused the password" in said and "horse" not in said
    assert json.loads(output("wifi", "--port", "ada", "--json"))["network"] == NETWORK

    typing("battery staple")
    assert "is the network 'ada-net'" in output("wifi", "--access-point", "ada-net", *cable)
    assert rig.mcu.wlan.offered == ("ada-net", "battery staple")
    assert rig.mcu.wlan.active == [False, True]
    assert keys.known_robots()[0][0].key != known.key
    assert foreflex.stop("127.0.0.1")

    assert "Wi-Fi is off" in output("wifi", "--off", *cable)
    assert rig.mcu.wlan.active == [False, False]
    assert not (path.exists() or (rig.flash / "wifi.json").exists())


@needs_micropython
def test_a_board_without_a_radio_is_told(plug_in, typing):
    rig = plug_in("pico")
    typing(PASSWORD)
    assert "has no Wi-Fi" in refusal("wifi", "--join", NETWORK, "--port", rig.port)
    assert not (keys.key_folder().exists() or (rig.flash / "wifi.json").exists())


@pytest.mark.parametrize(
    ("words", "password", "message"),
    [
        (["--join", "n" * 33], PASSWORD, "1 to 32 bytes"),
        (["--join", "lab", "--country", "USA"], PASSWORD, "two letters"),
        (["--join", "lab"], "seven 7", "8 to 63"),
        (["--join", "lab"], "contraseña", "no accents"),
        (["--access-point", "lab"], "", "8 to 63"),
        (["--join", "lab", "--off"], PASSWORD, "only one of"),
        (["--forget", "ada"], "", "no robots on Wi-Fi are called"),
    ],
)
def test_bad_input_is_refused_before_any_robot_is_touched(typing, words, password, message):
    typing(password)
    assert message in refusal("wifi", *words)


def test_a_copied_key_file_is_made_private():
    keys.remember(keys.Known(1, "0a", keys.new_key(), "127.0.0.1:1"))
    path = keys.key_file("0a")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b"\r\n")
    path.chmod(0o644)
    assert [known.serial for known in keys.known_robots()[0]] == ["0a"]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_virtual_robots_are_listed_told_apart_and_stopped(tmp_path):
    with trials.fleet(tmp_path, 3):
        assert "has that name" in command("sim", "--wifi", "BOT2").err
        seen = trials.stop_a_fleet(3)
        assert (seen.counts, seen.status) == ((3, 3, 3), 0)
        output("name", "ada", "--port", "bot1")
        assert foreflex.stop("ada")
    assert keys.known_robots() == ([], [])
