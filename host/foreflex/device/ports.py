"""Reaching a robot on a serial port, at a pyserial URL, or over Wi-Fi."""

import errno
import re
import sys
import time
from pathlib import Path

import serial

from foreflex.control.robot import Robot
from foreflex.device.wireless import connect_wireless, is_wireless
from foreflex.link.connection import LinkError, PortBusy
from foreflex.link.frames import Decoder, encode
from foreflex_fw.link.frames import DONE, HELLO
from foreflex_sim.serving.endpoints import BUSY

BAUD = 115_200
READ_WAIT_S = 0.02
BUSY_WAIT_S = 1.0  # `foreflex devices` and modem probes hold a port for a moment
GREETING_S = 3.0  # covers a robot that is still booting
_GREET_EVERY_S = 0.5  # seldom: a program that reads nothing goes deaf to Ctrl-C after 512 bytes
_HELLO = encode(HELLO, 0)


class DockFound(LinkError):
    """The board on the port is a dock."""


def is_address(port: str) -> bool:
    """Whether this is a port or a URL, and not a robot's name or serial number."""
    return is_wireless(port) or bool(re.search(r"[/\\:]|^COM\d+$", port, re.IGNORECASE))


def require_cable(port: str) -> None:
    if is_wireless(port):
        raise LinkError(f"{port}: this cannot be done over Wi-Fi; plug the robot in by USB")


def open_serial(port: str, timeout_s: float) -> serial.Serial:
    """The port, for this program alone."""
    require_cable(port)
    give_up_s = time.monotonic() + BUSY_WAIT_S
    while True:
        try:
            return serial.serial_for_url(
                port, BAUD, timeout=timeout_s, write_timeout=2, exclusive=True
            )
        except (OSError, ValueError) as error:
            failure = _why_not(port, error)
        if not isinstance(failure, PortBusy) or time.monotonic() > give_up_s:
            raise failure
        time.sleep(0.05)


def _busy(port: str) -> PortBusy:
    return PortBusy(
        f"{port}: another program is using this port; close it (another foreflex, Thonny, "
        "mpremote or a serial monitor)"
    )


def _why_not(port: str, error: Exception) -> LinkError:
    code, text = getattr(error, "errno", None), str(error)
    # On Windows pyserial gives only text, and a port that is taken reads as forbidden.
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in text:
        return _busy(port)
    if code in (errno.ENOENT, errno.ENODEV, errno.ENXIO) or "FileNotFoundError" in text:
        return LinkError(
            f"{port}: no such port; plug the robot in with a cable that carries data, "
            "and see `foreflex devices`"
        )
    if "://" in port:
        return LinkError(f"{port}: cannot reach that address ({text}); check it and its server")
    if sys.platform != "win32" and Path(port).is_char_device():
        if code in (errno.EACCES, errno.EPERM):
            return LinkError(f"{port}: no permission to use this port; {_how_to_get_access(port)}")
        if code:
            return LinkError(f"{port}: cannot be opened ({text}); unplug it and plug it in again")
    return LinkError(f"{port}: not a serial port; choose one from `foreflex devices`")


def _how_to_get_access(port: str) -> str:
    try:
        group = Path(port).group()
    except KeyError:
        group = "root"
    if group in ("dialout", "uucp", "plugdev"):
        return f"run `sudo usermod -aG {group} $USER`, then log out and in again"
    return f"get read and write access to it, as by `sudo chmod a+rw {port}`"


class SerialStream:
    def __init__(self, port: str) -> None:
        self.port = port
        self.serial = open_serial(port, READ_WAIT_S)

    def read(self) -> bytes:
        try:
            data = self.serial.read(1)
            if data and self.port.startswith("socket://"):
                # There, `in_waiting` is never over 1, and reading byte by byte is slow.
                self.serial.timeout = 0
                data += self.serial.read(1 << 16)
                self.serial.timeout = READ_WAIT_S
            while data and len(data) < 1 << 16 and (waiting := self.serial.in_waiting):
                data += self.serial.read(waiting)
        except OSError:
            raise self._lost() from None
        return data

    def write(self, data: bytes) -> None:
        try:
            self.serial.write(data)
        except OSError:
            raise self._lost() from None

    def close(self) -> None:
        self.serial.close()

    def greet(self, patience_s: float) -> None:
        """Return once foreflex firmware answers, or say what seems to be there instead."""
        decoder, heard = Decoder(), b""
        again_s = began_s = time.monotonic()
        give_up_s = again_s + patience_s
        while (now_s := time.monotonic()) < give_up_s:
            if now_s >= again_s:
                self.write(_HELLO)
                again_s = now_s + _GREET_EVERY_S
            data = self.read()
            if any(frame[0] == DONE for frame in decoder.feed(data)):
                return
            heard = (heard + data)[-4096:]
            if BUSY in data:
                give_up_s = min(give_up_s, began_s + BUSY_WAIT_S)
            if b"Traceback" in heard and b">>> " in heard:
                break
            if b"foreflex dock" in heard:
                raise DockFound(
                    f"{self.port}: this is a dock; choose a robot from `foreflex devices`"
                )
        if BUSY in heard:
            raise _busy(self.port)
        raise LinkError(f"{self.port}: {_instead_of_a_robot(heard)}")

    def _lost(self) -> LinkError:
        return LinkError(f"{self.port}: the connection was lost; check the cable")


def _instead_of_a_robot(heard: bytes) -> str:
    if crash := re.search(rb"Traceback.*\n((?:\w+Error|Refusal)[ -~]*)", heard, re.DOTALL):
        return f"its program stopped with {crash[1].decode()}; check the profile, and flash again"
    if _HELLO[:2] in heard or b">>> " in heard:
        return (
            "a prompt answers, as on a MicroPython board that is not running foreflex; "
            "switch it off and on, or run `foreflex flash`"
        )
    if heard:
        return "another kind of device answers; choose a port from `foreflex devices`"
    return (
        "no foreflex robot answers; check that it is on and that `foreflex devices` lists "
        "this port, or run `foreflex flash`"
    )


def connect_at(port: str, patience_s: float = GREETING_S) -> Robot:
    """The robot at this very port or URL."""
    if is_wireless(port):
        return connect_wireless(port, patience_s)
    stream = SerialStream(port)
    try:
        stream.greet(patience_s)
    except BaseException:
        stream.close()
        raise
    return Robot(stream, port)
