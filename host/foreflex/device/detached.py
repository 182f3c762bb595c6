"""Starting a run that needs no host, and stopping any run."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Unpack

import msgspec

from foreflex.control.robot import Preparation
from foreflex.control.run import ticks_in
from foreflex.control.saving import LEARNING_OFF
from foreflex.device.devices import connect, locate
from foreflex.device.ports import connect_at, open_serial
from foreflex.device.wireless import halt, is_wireless
from foreflex.link.connection import PortBusy
from foreflex.link.frames import encode
from foreflex_base.errors import ForeflexError
from foreflex_base.outputs import as_place, tell
from foreflex_base.progress import count_down
from foreflex_fw.link.frames import STOP


class Detached(msgspec.Struct, frozen=True):
    task: str
    rule: str
    seed: int
    robot_s: float  # how long it is to last
    detached: bool = True


def detach(
    task: str | Path,
    rule: str | Path | None = None,
    *,
    port: str,
    minutes: float = 5,
    save: str | None = None,
    **preparation: Unpack[Preparation],
) -> Detached:
    """Count down, start a run as `run` would, and leave. `pull` later fetches its journal.

    With `save="robot"` the robot stores what it has learned as it stops, and its journal
    says where.
    """
    if save and as_place(str(save)) != "robot":
        raise ForeflexError(
            "a detached run can save only on the robot; give --save robot, "
            "and fetch the weights afterwards with `foreflex pull`"
        )
    with connect(port) as robot:
        setup = robot.prepare(task, rule, **preparation)
        ticks = ticks_in(minutes, setup.rate_hz)
        if save and setup.settings["learn.frozen"]:
            tell(f"{LEARNING_OFF} So this run will replace no stored weights.")
        elif save and setup.blocks_left:
            tell(f"The weights that it stores will lack {', '.join(setup.blocks_left)}.")
        count_down()
        try:
            robot.call("start", run=setup.run, ticks=ticks, attended=False, save=bool(save))
        except BaseException:
            with suppress(OSError, ForeflexError):  # it may have started, and only its answer lost
                robot.connection.stream.write(encode(STOP, 0))
            raise
    return Detached(setup.task, setup.rule, setup.seed, ticks / setup.rate_hz)


def stop(port: str | None = None) -> bool:
    """Stop a robot, whoever started it. Returns whether it could confirm that.

    It cannot while another program holds the port and reads its answers.
    """
    port = locate(port)
    if is_wireless(port):
        halt(port)
        return True
    sent = _shout_stop(port)
    try:
        with connect_at(port) as robot:
            robot.stop()
    except PortBusy as busy:
        if not sent:
            raise PortBusy(f"{busy}, or press the robot's button") from None
        return False
    return True


def _shout_stop(port: str) -> bool:
    """Write STOP without taking the port, so that a run's own host keeps its log and weights."""
    shout = 3 * encode(STOP, 0)
    if port.startswith("socket://"):
        with suppress(OSError, ForeflexError), open_serial(port, 0) as line:
            return bool(line.write(shout))
    if sys.platform == "win32" or not Path(port).is_char_device():
        return False
    try:
        handle = os.open(port, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            return os.isatty(handle) and os.write(handle, shout) > 0
        finally:
            os.close(handle)
    except OSError:
        return False
