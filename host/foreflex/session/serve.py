"""A simulated robot behind a serial port, for any program to connect to."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from foreflex.control.simulation import simulate
from foreflex_base.errors import ForeflexError
from foreflex_sim.arenas.arena import Arena
from foreflex_sim.profile import Profile
from foreflex_sim.serving.endpoints import Endpoint, Loopback, Terminal
from foreflex_sim.serving.server import Server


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
    gui: bool = False,
    ready: Callable[[str], None] = print,
    until: Callable[[], bool] = bool,
) -> None:
    """Tell `ready` the port, then run until interrupted, or until `until()` is true."""
    if gui and speed != 1:
        raise ForeflexError("the window shows real time; leave out --speed or --gui")
    with simulate(arena, robot, seed, runtime=runtime, gui=gui, rule=rule, task=task) as simulated:
        assert simulated.simulator
        endpoint: Endpoint = Loopback() if socket else Terminal()
        with closing(endpoint):
            server = Server(simulated.simulator, endpoint, speed)
            ready(endpoint.port)
            while not until():
                server.step()
