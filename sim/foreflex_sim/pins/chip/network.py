"""The part of rp2's `network` module that foreflex uses. The address is always loopback."""

from .wire import ask


def country(code: str) -> None:
    if len(code) != 2:
        raise ValueError


def hostname(name: str) -> None:
    if len(name) > 32:
        raise ValueError


class WLAN:
    PM_NONE = 0x10

    def __init__(self, side: int) -> None:
        self._side = side

    def active(self, on: bool | None = None) -> bool:
        return bool(ask("wlan_active", self._side, -1 if on is None else on))

    def config(self, *, pm: int = -1, ssid: str = "", key: str = "", security: int = 0) -> None:
        if ssid:
            self._pass("wlan_offer", ssid, key if security else "")

    def connect(self, ssid: str, key: str) -> None:
        self._pass("wlan_join", ssid, key)

    def status(self) -> int:
        return ask("wlan_status", self._side)

    def ipconfig(self, name: str) -> tuple[str, str]:
        return {"addr4": ("127.0.0.1", "255.0.0.0")}[name]

    def _pass(self, call: str, ssid: str, key: str) -> None:
        data = (ssid + "\n" + key).encode()
        ask(call, 0, 0, 0, data, 0, len(data))
