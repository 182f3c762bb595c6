"""A user who gives random commands through the Python API, while random things go wrong."""

import math
import random
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from types import SimpleNamespace
from typing import Any
from unittest import mock

from benchmarks.faulty.referee import HANG, LOST, WRONG, Broken, Leave, require
from benchmarks.faulty.robots import OWN_TASK, ROBOTS, build_of
from benchmarks.faulty.world import TUNED, World
from foreflex.control.robot import Robot
from foreflex.control.run import Run
from foreflex.link import connection
from foreflex.link.connection import Connection, LinkError
from foreflex.records.setup import Setup
from foreflex.records.telemetry import Columns, as_integers
from foreflex.records.weights import Weights
from foreflex_base.errors import ForeflexError
from foreflex_base.settings import built_in
from foreflex_fw.core.button import BUTTON_RUN
from foreflex_fw.exact import MILLION
from foreflex_fw.link.frames import SEQUENCE_MASK, pack

COMMANDS = 12
LONGEST_COMMAND_S = 60
_EXCUSES = "while it is running", "flash is full", "cannot be saved", "three floor sensors"
_parameters = cache(built_in)


class User:
    """Each `do_` method is a command, with the checks of what its success means."""

    def __init__(self, world: World) -> None:
        self.world, self.rng = world, world.rng
        self.robot: Robot | None = None
        self.story: list[str] = []

    def attempt(self, name: str) -> bool:
        """Whether it succeeded. Any error but a `ForeflexError` ends the scenario."""
        world = self.world
        world.give_up_s = world.now_s + LONGEST_COMMAND_S
        self.story.append(name)
        try:
            if not self.robot:
                self.robot = world.link.connect()
                if self.rng.random() < 0.9:  # reading them is the longest call there is
                    self.robot.parameters = _parameters()
            getattr(self, f"do_{name}")(self.robot)
        except (ForeflexError, KeyboardInterrupt) as error:
            self.story[-1] += f" ({error})"
            if isinstance(error, LinkError):
                require(world.troubled, HANG, "a call failed on a sound line")
                world.link.echoing = False
                if self.rng.random() < 0.4:
                    self.robot = None
            world.seen["failed commands"] += 1
            return False
        world.seen["commands carried out"] += 1
        return True

    def do_run(self, robot: Robot) -> None:
        setup, seconds = self._prepare(robot), self.rng.uniform(0.2, 2)
        self._allow(Leave(seconds, attended=True))
        self._check(robot.start(setup, seconds / 60).advance(0.1), setup)

    def do_run_to_its_end(self, robot: Robot) -> None:
        """Long enough for a line follower to calibrate its sensors, and set off."""
        setup = self._prepare(robot)
        self._allow(Leave(2.5, attended=True))
        for batch in robot.start(setup, 2.5 / 60).stream():
            self._check(batch, setup)

    def do_detach(self, robot: Robot) -> None:
        setup, ticks, save = self._prepare(robot), self.rng.randint(5, 60), self._toss()
        self._allow(Leave(ticks / setup.rate_hz, attended=False))
        self.world.may_save_weights |= save
        robot.call("start", run=setup.run, ticks=ticks, attended=False, save=save)

    def do_follow(self, robot: Robot) -> None:
        if run := _open_run(robot):
            for batch in run.stream(0.3):
                self._check(batch, run.setup)
        else:
            with robot.watch() as watch:
                self._check(watch.advance(0.2), watch.setup)

    def do_stop(self, robot: Robot) -> None:
        world, run = self.world, _open_run(robot)
        world.motion.dismissed_s = world.link.up.clear_s(world.now_s)
        try:
            if not run or self._toss():
                robot.stop()
                world.motion.stopped(world.chip.powered)
            elif run.close().weights:
                world.motion.stopped(world.chip.powered)
        finally:
            world.motion.dismissed_s = math.inf

    def do_stop_from_outside(self, _: Robot) -> None:
        self.robot = None
        self.world.link.halt()
        self.world.motion.stopped(self.world.chip.powered)

    def do_cut_and_stop(self, robot: Robot) -> None:
        """Ctrl-C in a call, and then a stop, which must first get that call out of the way."""
        self.do_run(robot)
        self.world.troubled = self.world.interrupted = True
        with suppress(KeyboardInterrupt):
            robot.status()
        if self._toss():  # by chance, a fault would seldom fall just here
            self.world.strike("dead")
        self.do_stop(robot)

    def do_set(self, robot: Robot, save: bool = False) -> None:
        world = self.world
        values = tuple(self.rng.randrange(1, MILLION) for _ in TUNED)
        unsure = [world.settings, world.saved_settings][: 1 + save]
        for kept in unsure:
            kept.offered.append(values)
        try:
            robot.set({n: v / MILLION for n, v in zip(TUNED, values, strict=True)}, save=save)
        except ForeflexError as error:
            refused = not isinstance(error, LinkError)
            taken = any(kept.held == values for kept in unsure)
            require(not (refused and taken), WRONG, "a refused change was made")
            raise
        require(not save or world.saved_settings.held == values, LOST, "a save was only confirmed")
        require(world.troubled or world.settings.held == values, WRONG, "a change was not made")
        for kept in unsure:
            kept.confirm(kept.held)

    def do_save_settings(self, robot: Robot) -> None:
        self.do_set(robot, save=True)

    def do_load_weights(self, robot: Robot) -> None:
        world, brain = self.world, self.world.robot.brain
        blocks = {
            name: [self.rng.uniform(-1, 1) for _ in range(count)]
            for name, count in brain.context.weights.layout()
        }
        weights = Weights(task=brain.task_name, rule=brain.rule_name, blocks=blocks)
        idle = not world.robot.gate.is_open
        robot.load_weights(weights)
        if idle and world.robot.brain is brain and not world.troubled:
            require(robot.weights().data == weights.data, WRONG, "other weights came back")

    def do_save_weights(self, robot: Robot) -> None:
        world = self.world
        if self._toss():
            self.do_load_weights(robot)
        world.may_save_weights = True
        robot.save_weights()
        require(world.saved_weights.held == world.weights, LOST, "a save was only confirmed")
        world.saved_weights.confirm(world.weights)
        world.may_save_weights = False

    def do_click(self, _: Robot) -> None:
        world = self.world
        leave = Leave(BUTTON_RUN.default / MILLION, attended=False)
        if not world.press(0.1):
            world.motion.unused.append(leave)
        world.may_save_weights = True
        world.wait(0.2)
        world.motion.unused = [other for other in world.motion.unused if other is not leave]

    def do_freeze(self, _: Robot) -> None:
        """The host's program hangs, or the laptop's lid is shut."""
        self.world.wait(self.rng.uniform(0.1, 0.8))

    def do_vanish(self, _: Robot) -> None:
        self.robot = None

    def do_recover(self, robot: Robot) -> None:
        robot.stop()
        self._allow(Leave(0.4, attended=True))
        task = next(iter(self.world.build.rules))
        result = robot.start(robot.prepare(task), 0.4 / 60).wait()
        sound = result.ended == "finished" and not result.frames_dropped
        require(sound, HANG, f"with all mended, a run ended as {result.ended}")

    def _prepare(self, robot: Robot) -> Setup:
        if self._toss():
            self.do_stop(robot)
        world, rng = self.world, self.rng
        rules = world.build.rules
        task = rng.choice([task for task in rules if world.has_own_task or task != str(OWN_TASK)])
        rule = rng.choice(rules[task]) if self._toss() else None
        try:
            setup = robot.prepare(task, rule, seed=rng.randrange(1000))
        except ForeflexError as error:
            excused = isinstance(error, LinkError) or any(e in str(error) for e in _EXCUSES)
            require(excused, WRONG, f"it would not set up a sound run: {error}")
            raise
        world.seen.update([f"task: {setup.task}", f"rule: {setup.rule}"])
        return setup

    def _allow(self, leave: Leave) -> None:
        self.world.motion.unused.append(leave)

    def _check(self, columns: Columns, setup: Setup) -> None:
        for row in as_integers(columns, setup.signals[:3] + setup.signals[6:]):
            require(row.tobytes() in self.world.messages.ticks, WRONG, "a tick was misread")

    def _toss(self) -> bool:
        return self.rng.random() < 0.5


def _open_run(robot: Robot) -> Run | None:
    return robot.run if robot.run and robot.run.result is None else None


_MENU = (
    *("run", "run", "run", "detach", "follow", "follow", "stop", "stop", "set", "save_settings"),
    *("load_weights", "save_weights", "click", "freeze", "vanish", "cut_and_stop"),
    *("run_to_its_end", "stop_from_outside"),
)


def play(
    seed: int, only: str | None = None, *commands: str, robot: str = "", link: str = ""
) -> Counter[str]:
    """Returns how often each thing happened, or raises `Broken`.

    `only` names one fault, and `commands` the only ones to give besides "run". The robot and
    its link are drawn from the seed, unless they are given.
    """
    rng = random.Random(seed)
    build = build_of(robot := robot or rng.choice(ROBOTS))
    world = World(rng, build, link := link or rng.choice(build.links))
    world.seen.update([f"robot: {robot}", f"link: {link}"])
    user = User(world)
    # Few kinds in each scenario, so that rare meetings of them come up more often.
    faults, menu = rng.sample(world.faults, 3), ["run", *rng.sample(_MENU, 6)]
    faults = [only] if only else faults
    menu = ["run", *commands] if commands else menu
    sessions = [SEQUENCE_MASK - rng.randrange(1, 100)]  # the first one's numbers wrap
    secrets = SimpleNamespace(randbelow=lambda n: sessions.pop() if sessions else rng.randrange(n))
    with ExitStack() as stack:
        stack.enter_context(world.flash.mounted())
        stack.enter_context(mock.patch.multiple(connection, time=world, secrets=secrets))
        stack.enter_context(mock.patch.object(Connection, "call", _refereed(world)))
        world.link.patch_host(stack)
        try:
            world.switch_on()
            for _ in range(COMMANDS):
                if rng.random() < 0.5:
                    user.story.append(f"[{(fault := rng.choice(faults))}]")
                    world.plan(fault)
                user.attempt(rng.choice(menu))
            world.heal()
            user.robot = None
            require(user.attempt("recover"), HANG, "it did not recover")
        except Broken as broken:
            story = ", ".join(user.story)
            how = f"seed {seed}, {robot} by {link}: {broken.how}, in: {story}"
            raise Broken(broken.promise, how) from None
    return world.seen + Counter({"runs": world.motion.starts, "robot seconds": int(world.now_s)})


def _refereed(world: World) -> Callable[..., tuple[Any, bytes]]:
    plain = Connection.call

    def call(self: Connection, name: str, data: bytes = b"", /, **given: Any) -> tuple[Any, bytes]:
        request = pack({"call": name, **given}, data)
        world.messages.sent[request] += 1
        reply = plain(self, name, data, **given)
        world.messages.returned(request, reply)
        return reply

    return call
