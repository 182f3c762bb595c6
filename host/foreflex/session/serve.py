"""A simulated robot behind a serial port or as on Wi-Fi, for any program to connect to."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from foreflex.control.robot import Robot
from foreflex.control.simulation import simulate
from foreflex.device import keys
from foreflex.device.devices import check_name
from foreflex.device.wireless import is_running, ports_of
from foreflex.link.connection import LinkError
from foreflex_base.errors import ForeflexError
from foreflex_sim.arenas.arena import Arena
from foreflex_sim.profile import Profile
from foreflex_sim.serving.endpoints import Endpoint, Loopback, Terminal
from foreflex_sim.serving.server import Server
from foreflex_sim.serving.wifi import LoopbackWifi

MOST_ROBOTS = 50


def serve(
    arena: str | Path | Arena | None = None,
    robot: str | Path | Profile | None = None,
    seed: int = 1,
    *,
    runtime: str = "cpython",
    rule: str | Path | None = None,
    task: str | Path | None = None,
    speed: float = 1,
    socket: bool = False,
    wifi: str | None = None,
    gui: bool = False,
    ready: Callable[[str], None] = print,
    until: Callable[[], bool] = bool,
) -> None:
    """Tell `ready` the port, then run until interrupted, or until `until()` is true.

    With `wifi`, this user's commands know the robot by that name meanwhile.
    """
    if wifi and socket:
        raise ForeflexError("a virtual robot has one port; leave out --socket or --wifi")
    if gui and speed != 1:
        raise ForeflexError("the window shows real time; leave out --speed or --gui")
    with simulate(arena, robot, seed, runtime=runtime, gui=gui, rule=rule, task=task) as simulated:
        assert simulated.simulator
        with _on_wifi(simulated, wifi) if wifi else _on_cable(socket) as endpoint:
            server = Server(simulated.simulator, endpoint, speed)
            ready(endpoint.port)
            while not until():
                server.step()


def serve_many(
    count: int, wifi: str, seed: int = 1, until: Callable[[], bool] = bool, **options: Any
) -> None:
    """`serve` robots named `wifi` and a number from 1, each in its own world with the next seed."""
    if not 1 <= count <= MOST_ROBOTS:
        raise ForeflexError(f"cannot serve {count} robots; give 1 to {MOST_ROBOTS}")
    if options.get("gui"):
        raise ForeflexError("the window shows one robot; leave out --count or --gui")
    check_name(f"{wifi}{count}")
    over = threading.Event()
    with ThreadPoolExecutor(count) as pool:
        try:
            servers = [
                pool.submit(
                    serve, seed=seed + n, wifi=f"{wifi}{n + 1}", until=over.is_set, **options
                )
                for n in range(count)
            ]
            while not (until() or wait(servers, 0.1, FIRST_COMPLETED).done):
                pass
        finally:
            over.set()
    for server in servers:
        server.result()


def _on_cable(socket: bool) -> closing[Endpoint]:
    return closing(Loopback() if socket else Terminal())


@contextmanager
def _on_wifi(robot: Robot, name: str) -> Iterator[Endpoint]:
    check_name(name)
    serial, key, simulator = f"virtual-{name.casefold()}", keys.new_key(), robot.simulator
    assert simulator
    for port, known in ports_of(keys.known_robots()[0]).items():
        if known.is_called(name) or known.serial == serial:
            with suppress(LinkError):  # it was killed, and left its key
                if known.serial == serial:
                    is_running(port, 0.3)
                raise ForeflexError(f"the robot at {port} has that name; choose another")
    robot.call("name", name=name)
    with closing(LoopbackWifi(key, lambda: simulator.running)) as endpoint:
        profile = robot.identity["about"]["profile"]
        known = keys.Known(1, serial, key, endpoint.port, name=name, robot=profile)
        keys.remember(known)
        (endpoint.port,) = ports_of([known])
        try:
            yield endpoint
        finally:
            keys.forget(serial)
