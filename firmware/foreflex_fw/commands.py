"""The calls that a host can make. They run between ticks, and may allocate."""

import gc
import json
import sys

from foreflex_fw.core.declarations import Refusal, Settings, Signal
from foreflex_fw.core.gate import REASONS
from foreflex_fw.link.frames import MAX_MESSAGE_BYTES, PAGE_BYTES, PROTOCOL, pack, unpack
from foreflex_fw.link.link import refusal
from foreflex_fw.portable import TYPE_CHECKING, Any
from foreflex_fw.robot import Robot

if TYPE_CHECKING:
    from foreflex_fw.link.link import Pieces

MAX_NAME_LETTERS = 24


class Commands:
    """A request {"call": NAME, ...} goes to the method `call_NAME`, with those arguments."""

    def __init__(self, robot: Robot, wifi_state: Any = None) -> None:
        self.robot = robot
        self.wifi_state = wifi_state
        self.session = -1
        self.data = b""

    def answer(self, session: int, request: bytes) -> "bytes | Pieces":
        try:
            if len(request) > MAX_MESSAGE_BYTES:
                raise Refusal("the request is over %d bytes; send less" % MAX_MESSAGE_BYTES)
            arguments, self.data = unpack(request)
            self.session = session
            reply: bytes | Pieces = getattr(self, "call_" + arguments.pop("call"))(**arguments)
            return reply
        except Exception as error:
            return refusal(error)

    def call_identify(self) -> "Pieces":
        """The protocol's version, the robot's name, its firmware hash and profile."""
        robot = self.robot
        yield None
        about = robot.all_about()
        yield None
        yield pack(
            {
                "protocol": PROTOCOL,
                "name": robot.saved.name,
                "runtime": sys.implementation.name,
                "about": about,
            }
        )

    def call_catalog(self) -> "Pieces":
        """The declaration of each task and rule, on a line of its own."""
        yield pack({})
        yield None
        for row in self.robot.catalog.rows():
            yield None
            yield pack(row)
            yield None  # reading the next row is slow too

    def call_params(self) -> "Pieces":
        """Each parameter's row on a line of its own."""
        defaults = Settings(self.robot.defaults)
        yield pack({})
        for param in self.robot.params.values():
            yield pack({"row": param.row(defaults[param])})

    def call_settings(self) -> "Pieces":
        """The value of each parameter now."""
        robot = self.robot
        yield from self._values(
            robot.brain.context.settings if robot.gate.is_open else robot.settings
        )
        yield b"\n"

    def call_set(self, values: "dict[str, Any]", save: bool = False, forget: Any = ()) -> "Pieces":
        """Change all of `values` or none. The reply names the first tick to see them.

        Each line of the request's data adds an object of more values: many at once would make a
        tick late. With `save` they are stored, and the stored ones named in `forget` are dropped.
        """
        data, self.data = self.data, b""
        for line in data.split(b"\n") if data else ():
            yield None
            values.update(json.loads(line))
        if save:
            self.robot.require_idle("save settings")
            self.robot.check(values)
            self.robot.saved.save_settings(values, forget)  # first, as it may fail
        yield from self.robot.change(values)
        yield pack({"tick": self.robot.gate.ticks})

    def call_name(self, name: str) -> bytes:
        """Store a name for the robot."""
        self.robot.require_idle("be named")
        if not isinstance(name, str) or len(name) > MAX_NAME_LETTERS:
            raise Refusal("a name must be text of up to %d letters" % MAX_NAME_LETTERS)
        self.robot.saved.save_name(name)
        return pack({})

    def call_prepare(
        self, task: str, rule: str, seed: int, values: "dict[str, Any]", weights: Any = None
    ) -> "Pieces":
        """Set up a run; nothing moves. `values` hold for this run alone.

        `weights` is null for zeros, "stored", "kept", or the layout of the request's data.
        """
        if type(seed) is not int:
            raise Refusal("a seed must be a whole number")
        robot, data, self.data = self.robot, self.data, b""
        start: tuple[Any, bytes] | None
        if weights == "stored":
            start = robot.saved.weights()
        elif weights == "kept":
            start = robot.brain.context.weights.layout(), robot.brain.context.weights.dump()
        else:
            start = (weights, data) if weights is not None else None
        robot.prepare(task, rule, seed, values, start)
        del start, data
        yield from self.call_describe()

    def call_describe(self) -> "Pieces":
        """The run that is prepared, under way or just over."""
        brain = self.robot.brain
        head = {
            "run": brain.number,
            "task": brain.task_name,
            "rule": brain.rule_name,
            "seed": brain.context.seed,
            "scores": brain.scores,
            "actions": brain.context.actions,
            "offered": brain.context.weights.offered,
        }
        yield _json(head)[:-1] + b', "settings": '
        yield from self._values(brain.context.settings)
        before = b', "signals": ['
        readings = self.robot.board.layout.lines()
        for signal in brain.context.signals.declared:
            if signal is None:
                yield before + next(readings).strip().encode()
            else:
                filed = not isinstance(signal, Signal)
                yield before + _json(self.robot.params.row(signal) if filed else signal.row())
            before = b","
        yield b"]}\n"

    def call_start(self, run: int, ticks: int, attended: bool, save: bool = False) -> bytes:
        """Start the prepared run. An attended one needs this session's heartbeat."""
        if run != self.robot.brain.number:
            raise Refusal("the robot was set up anew meanwhile; start again")
        self.robot.start(ticks, self.session if attended else None, save)
        return pack({})

    def call_stop(self, run: "int | None" = None) -> bytes:
        """Stop the motors, and answer as `status` does. With `run`, stop only that run."""
        if run is None or run == self.robot.brain.number:
            self.robot.stop()
        return self.call_status()

    def call_status(self) -> bytes:
        """Whether it runs or why not, the latest readings, and the link's losses."""
        robot, fault = self.robot, self.robot.fault
        free_bytes = None
        if hasattr(gc, "mem_free"):  # it walks the whole heap, for which a run has no time
            free_bytes = robot.brain.health[2] if robot.gate.is_open else gc.mem_free()
        return pack(
            {
                "run": robot.brain.number,
                "state": REASONS[robot.gate.reason],
                "ticks": robot.gate.ticks,
                "fault": fault and (str(fault) if isinstance(fault, Refusal) else repr(fault)),
                "readings": list(robot.brain.senses.readings),
                "dropped": sum(link.dropped for link in robot.links),
                "garbled": sum(link.garbled for link in robot.links),
                "free_bytes": free_bytes,
            }
        )

    def call_wifi(self) -> bytes:
        """Whether its Wi-Fi is off, joining or up, and its network and address."""
        return pack(self.wifi_state() if self.wifi_state else {"state": "off"})

    def call_weights(self) -> "Pieces":
        """The present weights' layout and whether the run changed them, with their words."""
        yield None
        brain = self.robot.brain
        weights = brain.context.weights
        fields = {"task": brain.task_name, "rule": brain.rule_name, "layout": weights.layout()}
        yield pack(fields | {"learned": self.robot.has_learned()}, weights.dump())

    def call_places(self) -> "Pieces":
        """The run's map of places: a value for each cell, or no data if it has none."""
        fields, data = self.robot.brain.task.chart()
        return _paged(pack(fields), data)

    def call_load_weights(self, layout: Any = None) -> "Pieces":
        """Replace the weights with the request's data, or with zeros if there is no layout."""
        data, self.data = self.data, b""
        yield None
        self.robot.load_weights(layout, data)
        yield pack({"tick": self.robot.gate.ticks})

    def call_save_weights(self) -> bytes:
        """Store the present weights on flash."""
        self.robot.require_idle("save weights")
        self.robot.save_weights()
        return pack({})

    def call_keep_learning(self, cut_short: bool) -> bytes:
        """Store a run's weights as `start` does with `save`. The reply names their record."""
        self.robot.require_idle("save weights")
        return pack({"record": self.robot.keep_learning(cut_short)})

    def call_stored(self, record: str, back: int = 0) -> "Pieces":
        """A record on flash, as it was `back` saves ago.

        It is "weights", "unfinished", "settings", or "journal0" to "journal7".
        """
        self.robot.require_idle("read its flash")
        self.robot.save_what_is_due()
        fields, data = self.robot.saved.store.read(record, back) or (None, b"")
        return _paged(pack({"record": fields}), data)

    def _values(self, settings: Settings) -> "Pieces":
        before = b"{"
        for param in self.robot.params.values():
            yield before + _json(param.name) + b":" + _json(settings[param])
            before = b","
        yield b"}"


def _paged(head: bytes, data: bytes) -> "Pieces":
    yield head
    for at in range(0, len(data), PAGE_BYTES):
        yield data[at : at + PAGE_BYTES]


def _json(value: Any) -> bytes:
    return json.dumps(value).encode()
