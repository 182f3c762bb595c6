"""The link over Wi-Fi, under real MicroPython on real loopback sockets, in virtual time."""

import json
import socket

import pytest
from msgspec.structs import replace

import foreflex
from foreflex.device import keys
from foreflex_fw.core.gate import SILENCE_MS
from tests.support import wifi_trials as trials
from tests.support.air import NETWORK, PASSWORD, free_port, on_wifi
from tests.support.commands import command, output, refusal
from tests.support.rigs import connected, flashed, needs_micropython

pytestmark = needs_micropython


@pytest.fixture
def relay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with on_wifi(tmp_path) as relay:
        yield relay


def test_jitter_costs_no_tick_and_no_heap(relay, tmp_path):
    relay.jitter_s = 0.1
    seen = trials.attended(relay, 6, log=tmp_path / "run.mcap")
    assert (seen.result.ended, seen.result.frames_dropped, seen.late) == ("finished", 0, 0)
    first, last = seen.heaps
    assert last["with_garbage"] - first["used"] < 2000  # one call's; 150 ticks add nothing
    assert foreflex.replay(tmp_path / "run.mcap").identical


def test_loss_and_a_short_stall_are_ridden_out(relay):
    relay.loss = 0.05
    with foreflex.connect("ada") as robot:
        run = robot.start(robot.prepare("avoid"), 4 / 60)
        run.advance(1)
        relay.stalled_until_s = relay.rig.now_s + 0.15
        result = run.wait()
    assert result.ended == "finished" and 0 < result.frames_dropped < 30


def test_a_lost_network_stops_an_attended_run_and_is_joined_again(relay):
    rig = relay.rig
    with foreflex.connect("ada") as robot:
        run = robot.start(robot.prepare("avoid"), 1)
        run.advance(0.5)
        assert not rig.parts.motor_pins_low
        lost_s, relay.loss = rig.now_s, 1
        rig.mcu.wlan.networks.clear()
        with pytest.raises(foreflex.RunFailed, match="connection was lost"):
            run.wait()
    assert rig.parts.motor_pins_low and not rig.resets
    assert rig.motor_pins_high_s[-1] - lost_s < SILENCE_MS / 1000 + 0.04
    rig.mcu.wlan.networks[NETWORK], relay.loss = PASSWORD, 0
    relay.wait(16)
    with foreflex.connect("ada") as robot:
        assert robot.status()["state"] == "host silent"


@pytest.mark.parametrize("kind", trials.INTRUDERS)
def test_an_intruder_moves_nothing_and_the_owner_can_stop(relay, kind):
    seen = trials.intruded(relay, kind, 1)
    assert (seen.moved, seen.late, seen.went_on) == (False, 0, True)
    # One call's, and 32 addresses for the benefit of the doubt. One for each datagram is 50,000.
    assert (seen.garbage or 0) < 10_000


def test_a_run_that_leaves_no_time_between_ticks_can_be_stopped(relay, monkeypatch):
    with foreflex.connect("ada") as robot:
        robot.call("start", run=robot.prepare("avoid").run, ticks=10**6, attended=False)
    monkeypatch.setattr("foreflex_sim.pins.rig._CALL_US", 1500)
    relay.wait(0.5)
    assert foreflex.devices()[0].state == "running"
    assert foreflex.stop("ada") and relay.rig.parts.motor_pins_low


def test_a_second_program_is_told_and_listing_disturbs_nothing(relay):
    with foreflex.connect("ada") as robot:
        run = robot.start(robot.prepare("avoid"), 1)
        relay.also = trials.beating(robot)
        assert [(d.name, d.state) for d in foreflex.devices()] == [("ada", "running")]
        assert "another program is using this robot" in refusal("pull", "--port", "ada")
        assert robot.running
        assert output("stop").endswith(": stopped\n")
        assert run.close().ended == "stopped"


def test_a_name_reaches_only_the_robot_that_has_its_key(relay):
    (ada,), _ = keys.known_robots()
    keys.remember(replace(ada, serial="0b", name="bob", key=keys.new_key()))  # ada has its address
    assert "the robot there has another key" in refusal("pull", "--port", "bob")
    assert "has stored no run" in output("pull", "--port", relay.address)
    for words in ("flash",), ("run", "avoid", "--runtime", "board"), ("wifi", "--off"):
        assert "cannot be done over Wi-Fi" in refusal(*words, "--port", "ada")
    for bad in "wifi://", "127.0.0.1:99999", "wifi://a b":
        assert "not an address" in refusal("pull", "--port", bad)


def test_a_robot_that_has_moved_is_found_by_its_hostname(relay, monkeypatch):
    (ada,), _ = keys.known_robots()
    port = relay.address.partition(":")[2]
    keys.remember(replace(ada, address=f"gone:{port}", hostname="ada.local"))

    def look_up(host):
        if host == "gone":
            raise socket.gaierror
        return {"ada.local": "127.0.0.1"}[host]

    monkeypatch.setattr(socket, "gethostbyname", look_up)
    assert foreflex.stop("ada")
    assert keys.known_robots()[0][0].address == relay.address


def test_one_that_is_off_or_has_a_bad_key_file_hides_no_other(relay):
    (ada,), _ = keys.known_robots()
    keys.remember(replace(ada, serial="0b", name="bob", address=f"127.0.0.1:{free_port()}"))
    keys.key_file("0c").write_text('{"format": 1, "key": "c2VjcmV0"')
    assert "no answer over Wi-Fi" in refusal("stop", "--port", "bob")
    output("wifi", "--forget", "BOB")
    done = command("stop")
    assert done.status and "ada@" in done.out and "not a key file" in done.err
    assert "c2VjcmV0" not in done.err + output("devices")


def test_no_secret_leaves_the_robot(relay, tmp_path):
    (ada,), _ = keys.known_robots()
    relay.heard = []
    output("run", "avoid", "--port", "ada", "--minutes", 0.01, "--save", "robot", "--log", "a.mcap")
    shown = output("pull", "--port", "ada") + output("wifi", "--port", "ada", "--json")
    shown += output("profile", "--port", "ada", "--out", "ada.toml") + repr(ada)
    with foreflex.connect("ada") as robot:
        for record in "wifi", "wifi.json", "../wifi.json", "x/../wifi.json\0":
            assert robot.connection.call("stored", record=record) == ({"record": None}, b"")
    # Whatever a log, profile or journal holds has crossed the air, where nothing is compressed.
    everything = b"".join(relay.heard) + shown.encode() + (tmp_path / "ada.toml").read_bytes()
    assert b"profile_json" in everything
    in_file = json.loads(keys.key_file(ada.serial).read_text())["key"]
    for secret in PASSWORD.encode(), ada.key, ada.key.hex().encode(), in_file.encode():
        assert secret not in everything


def test_until_it_is_set_up_none_of_it_is_loaded(tmp_path):
    with flashed("xrp", tmp_path) as rig:
        files = [*rig.flash.rglob("wifi/*"), *rig.flash.rglob("kernels/blocks.*")]
        assert len(files) >= 5
        for path in files:
            path.unlink()
        with connected(rig) as robot:
            assert robot.call("wifi") == {"state": "off"}
        assert rig.mcu.wlan.active == [False, False]


def test_a_broken_set_up_leaves_the_cable_working(tmp_path):
    with flashed("xrp", tmp_path, changed={"wifi.json": b'{"key": "secret"}'}) as rig:
        assert connected(rig).call("wifi") == {"state": "failed to start, with ValueError"}
