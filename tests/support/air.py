"""A robot on Wi-Fi, on the pin models and real loopback sockets, behind a relay that misbehaves.

Inside `on_wifi`, the host's clock is the rig's, and time passes only while the host waits.
"""

import heapq
import itertools
import os
import random
import select
import socket
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace
from unittest import mock

import msgspec

from foreflex.device import keys
from foreflex_fw.link.frames import WIFI_FILE
from foreflex_fw.storage.saved import Saved
from foreflex_fw.storage.store import Store
from foreflex_fw.wifi.datagrams import DATAGRAM_BYTES
from foreflex_sim.image import robot_image
from foreflex_sim.pins.rig import Rig
from tests.support.rigs import PICO_HEAP_BYTES, wait_for

PICO_W = "Raspberry Pi Pico W with RP2040"
NETWORK, PASSWORD = "lab", "correct horse"
STEP_S = 0.004
# One more call for the firmware, as its own figure of the heap stands still in a run.
_HEAP_CALL = b"""
    from foreflex_fw.boards.realtime import Commands, pack
    def call_heap(self):
        with_garbage = gc.mem_alloc()
        gc.collect()
        return pack({"used": gc.mem_alloc(), "with_garbage": with_garbage})
    Commands.call_heap = call_heap
    main()
"""


def loopback_socket():
    end = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    end.bind(("127.0.0.1", 0))
    end.setblocking(False)
    return end


def free_port():
    with loopback_socket() as end:
        return end.getsockname()[1]


class Relay:
    """Hosts send to `address`. Each datagram is delayed on its own, so some overtake others."""

    def __init__(self, rig, robot_address, seed):
        self.rig, self.robot_address = rig, robot_address
        self.random = random.Random(seed)
        self.jitter_s = self.loss = self.stalled_until_s = 0.0
        self.recording = None  # a list gains all that hosts send
        self.heard = None  # and one, all that the robot sends
        self.each_step = self.also = None  # what an intruder, and another host, do in each step
        self.front = loopback_socket()
        self.address = "{}:{}".format(*self.front.getsockname())
        self.backs = {}  # a socket towards the robot for each host
        self._under_way, self._order = [], itertools.count()

    def close(self):
        for end in self.front, *self.backs.values():
            end.close()

    def step(self):
        for data, host in waiting(self.front):
            if self.recording is not None:
                self.recording.append(data)
            if host not in self.backs:
                self.backs[host] = loopback_socket()
            self._carry(data, self.backs[host], self.robot_address)
        for host, back in self.backs.items():
            for data, _ in waiting(back):
                if self.heard is not None:
                    self.heard.append(data)
                self._carry(data, self.front, host)
        while self._under_way and self._under_way[0][0] <= self.rig.now_s:
            _, _, data, end, address = heapq.heappop(self._under_way)
            end.sendto(data, address)
        for act in filter(None, (self.each_step, self.also)):
            act()
        self.rig.advance(STEP_S)

    def wait(self, seconds, until=bool):
        end_s = self.rig.now_s + seconds
        self.step()
        while self.rig.now_s < end_s and not until():
            self.step()

    def _carry(self, data, end, address):
        if self.random.random() >= self.loss:
            due_s = self.rig.now_s + self.random.uniform(0, self.jitter_s)
            entry = max(due_s, self.stalled_until_s), next(self._order), data, end, address
            heapq.heappush(self._under_way, entry)


def waiting(end):
    with suppress(BlockingIOError):
        while True:
            yield end.recvfrom(DATAGRAM_BYTES)


def setup_file(key, port):
    fields = {"network": NETWORK, "password": PASSWORD, "access_point": False, "country": "XX"}
    return msgspec.json.encode(fields | {"hostname": "ada", "port": port, "key": key.hex()})


@contextmanager
def on_wifi(folder, seed=1, **options):
    """The relay of a Pico W that this user knows as "ada"."""
    key, port = keys.new_key(), free_port()
    with ExitStack() as stack:
        rig = Rig("pico", folder, board=PICO_W, heap_bytes=PICO_HEAP_BYTES, **options)
        stack.enter_context(rig)
        rig.install_firmware()
        main = robot_image(rig.profile)["main.py"].replace(b"\n    main()\n", _HEAP_CALL)
        rig.install({WIFI_FILE: setup_file(key, port), "main.py": main})
        Saved(Store(str(rig.flash))).save_name("ada")
        rig.mcu.wlan.networks[NETWORK] = PASSWORD
        rig.plug(False)
        wait_for(rig, lambda: rig.mcu.wlan.wlan_status(0) == 3, step_s=0.02)
        relay = Relay(rig, ("127.0.0.1", port), seed)
        stack.callback(relay.close)

        def wait_to_read(ends, _, __, wait_s):
            relay.wait(wait_s, lambda: select.select(ends, [], [], 0)[0])

        stack.enter_context(mock.patch("time.monotonic", lambda: rig.now_s))
        selecting = SimpleNamespace(select=wait_to_read)
        stack.enter_context(mock.patch("foreflex.link.wifi.select", selecting))
        stack.enter_context(mock.patch("foreflex.device.devices.attached", dict))
        stack.enter_context(mock.patch.dict(os.environ, {keys.KEYS: str(folder / "keys")}))
        keys.remember(keys.Known(1, rig.mcu.unique_id().hex(), key, relay.address, name="ada"))
        yield relay
