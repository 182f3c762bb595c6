"""Each kind of bad port gets its own message and cure."""

import errno
import os
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import serial

from foreflex.device import devices, ports
from foreflex_base.errors import ForeflexError
from tests.support.commands import output, refusal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs pseudo-terminals")


@pytest.fixture(autouse=True)
def nothing_attached(monkeypatch):
    monkeypatch.setattr(devices, "comports", list)
    monkeypatch.setattr("foreflex.device.uf2.mount_points", list)
    monkeypatch.delenv(devices.MORE_PORTS, raising=False)
    monkeypatch.setattr(ports, "BUSY_WAIT_S", 0.2)


@contextmanager
def terminal():
    far, near = os.openpty()
    try:
        yield far, os.ttyname(near)
    finally:
        os.close(far)
        os.close(near)


@pytest.mark.parametrize("command", ["flash", "selftest", "stop", "pull", "run avoid"])
def test_missing_busy_and_not_a_port(tmp_path, command):
    def said(port):
        return refusal(*command.split(), "--port", port)

    assert "no such port; plug the robot in" in said(tmp_path / "ttyACM9")
    assert "no attached robot has the name or serial number 'ada'" in said("ada")
    (tmp_path / "notes.txt").write_text("mine")
    assert "not a serial port" in said(tmp_path / "notes.txt")
    assert "not a serial port" in said(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"
    if command != "stop":
        with terminal() as (_, port), serial.Serial(port, exclusive=True):
            assert "another program is using this port; close it" in said(port)


def test_a_port_that_is_held_for_a_moment_is_waited_for():
    with terminal() as (_, port):
        threading.Timer(0.05, serial.Serial(port, exclusive=True).close).start()
        ports.open_serial(port, 0).close()


def test_a_forbidden_port_names_the_group_to_join(monkeypatch):
    def forbidden(*_, **__):
        raise serial.SerialException(errno.EACCES, "Permission denied")

    monkeypatch.setattr(serial, "serial_for_url", forbidden)  # root may open anything
    monkeypatch.setattr("pathlib.Path.group", lambda _: "dialout")
    with terminal() as (_, port):
        assert "no permission to use this port; run `sudo usermod -aG dialout" in refusal(
            "pull", "--port", port
        )


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        (b"", "no foreflex robot answers"),
        (b"$GPGGA,123519,4807.038,N\r\n", "another kind of device"),
        (b"\r\n>>> ", "not running foreflex"),
        (
            b"Traceback (most recent call last):\r\n  File\r\nValueError: bad pin\r\n>>> ",
            "bad pin;",
        ),
    ],
)
def test_the_wrong_device_is_told_apart(sent, message):
    with terminal() as (far, port):
        stream = ports.SerialStream(port)
        os.write(far, sent)
        with pytest.raises(ForeflexError, match=message):
            stream.greet(0.1)
        stream.close()


def test_only_micropython_boards_are_listed_and_a_serial_number_opens_nothing(monkeypatch):
    class Port(SimpleNamespace):
        def __lt__(self, other):
            return self.device < other.device

    listed = [
        Port(device="/a", vid=0x2E8A, pid=5, manufacturer=None, serial_number="E66A"),
        Port(device="/b", vid=0x1B4F, pid=0x46, manufacturer=None, serial_number="b0b"),
        Port(device="/printer", vid=0x2341, pid=0x42, manufacturer="x", serial_number=None),
    ]
    monkeypatch.setattr(devices, "comports", lambda: listed)
    monkeypatch.setattr(serial, "serial_for_url", None)
    assert devices.attached() == {"/a": "e66a", "/b": "b0b"}
    assert devices.locate(" E66a ") == "/a"
    assert "several boards are attached (/a, /b)" in refusal("flash")


def test_with_nothing_attached():
    assert output("devices", "--json") == '{"devices": []}\n'
    assert "No robot is attached" in output("devices")
    assert "BOOTSEL" in refusal("flash")
    assert "no robot is attached" in refusal("stop")


@pytest.mark.parametrize("name", ["two words", "7up", "com3", "a/b", "x" * 25, "=cmd()"])
def test_a_name_cannot_pass_for_a_port_or_a_formula(name):
    assert "cannot be named" in refusal("name", name)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "give --port"),
        ("--port ada --save w.json", "give --save robot"),
        ("--port ada --log a.mcap", "--log needs this computer"),
        ("--port ada --live", "--live needs this computer"),
    ],
)
def test_what_a_detached_run_cannot_do_is_refused_first(words, message):
    assert message in refusal("run", "avoid", "--detach", *words.split())
