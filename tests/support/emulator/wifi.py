"""The Wi-Fi code on the emulated Pico, which has no radio.

Stand-ins for `network` and `socket` play a host on the chip itself. It opens a session and takes
all telemetry, and a stranger's recorded request is always waiting. So the chip does the work of
both ends, but none of lwIP's or the radio driver's.
"""

from foreflex.link.frames import encode
from foreflex_build.mpy import compiled
from foreflex_fw.link.frames import BEAT, HELLO, WIFI_FILE
from tests.support.air import setup_file

from .pico import firmware_files

_NETWORK = b"""
country = hostname = len
class WLAN:
    PM_NONE = 0
    def __init__(self, *_, **__): pass
    active = config = connect = __init__
    def status(self): return 3
    def ipconfig(self, _): return "%d" % __import__("socket").socket.sent, ""
"""
_SOCKET = """
import io
from time import ticks_diff, ticks_ms
from foreflex_fw.wifi.cmac import Cmac, copy
from foreflex_fw.wifi.datagrams import Session, session_key, signed
AF_INET = SOCK_DGRAM = SOL_SOCKET = SO_REUSEADDR = 0
KEY = NONCE = bytes(16)

class socket(io.IOBase):
    sent, session, beat_ms, frame = 0, None, 0, {hello!r}
    request = signed(Cmac(KEY), 0x12, 0, NONCE, bytes(16))
    def __init__(self, *_): pass
    setsockopt = setblocking = bind = connect = __init__
    def ioctl(self, call, events):
        return events
    def recvfrom(self, size):
        return bytes(socket.request), ("192.168.100.%d" % 100, 50000)
    def sendto(self, answer, address):
        if not socket.session:
            mac, ticket = Cmac(KEY), bytes(answer[32:48])
            socket.request = signed(mac, 0x12, 0, NONCE, ticket)
            if answer[1] & 2:
                socket.session = Session(Cmac(session_key(mac, NONCE, ticket)), 0x15, 0x16)
    def readinto(self, into):
        if len(into) == 64:
            into[:] = socket.request
            return 64
        if socket.session and abs(ticks_diff(ticks_ms(), self.beat_ms)) > 60:
            self.beat_ms, frame, self.frame = ticks_ms(), self.frame, {beat!r}
            copy(into, 8, frame, 0, len(frame))
            socket.session.seal(into, len(frame))
            return len(into)
    def write(self, data, size):
        socket.sent += 1
"""


def files_with_wifi() -> dict[str, bytes]:
    """In reply to the call `wifi`, the address begins with the number of datagrams sent."""
    source = _SOCKET.format(hello=encode(HELLO, 1), beat=encode(BEAT, 1))
    stand_ins = compiled({"lib/network.py": _NETWORK, "lib/socket.py": source.encode()}, "armv6m")
    return firmware_files() | stand_ins | {WIFI_FILE: setup_file(bytes(16), 1)}
