"""A CYW43 radio, as far as joining a network goes. Its traffic is on real loopback sockets."""

from collections.abc import Callable

DOWN, JOINING, UP, NO_NETWORK, BAD_PASSWORD = 0, 1, 3, -2, -3
_COMMAND_US = 50_000  # an estimate; the driver waits for the radio's answer to each command
_JOIN_US = 300_000


class Wlan:
    """`networks` has the password of each one in range. Remove one, and the robot drops off it."""

    def __init__(self, now_us: Callable[[], int], wait: Callable[[int], None]) -> None:
        self.networks: dict[str, str] = {}
        self._now_us, self._wait = now_us, wait
        self.reset()

    def reset(self) -> None:
        self.active = [False, False]  # as a station, and as an access point
        self.offered = ("PICO", "picoW123")
        self._name = self._password = ""
        self._status, self._joined_us = DOWN, 0

    def wlan_active(self, side: int, on: int) -> int:
        if on >= 0:
            self._wait(_COMMAND_US)
            self.active[side] = bool(on)
            self._status = self._status if on or side else DOWN
        return self.active[side]

    def wlan_offer(self, data: bytes) -> None:
        name, password = data.decode().split("\n")
        self.offered = name, password

    def wlan_join(self, data: bytes) -> None:
        if not self.active[0]:
            raise OSError(1, "not active")
        self._wait(_COMMAND_US)
        self._name, self._password = data.decode().split("\n")
        self._status, self._joined_us = JOINING, self._now_us() + _JOIN_US

    def wlan_status(self, side: int) -> int:
        if side:
            return UP if self.active[1] else DOWN
        password = self.networks.get(self._name)
        if self._status == JOINING and self._now_us() >= self._joined_us:
            failure = NO_NETWORK if password is None else BAD_PASSWORD
            self._status = UP if password == self._password else failure
        elif self._status == UP and password is None:
            self._status = DOWN
        return self._status
