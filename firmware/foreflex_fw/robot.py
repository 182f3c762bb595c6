"""The robot: the tick, and the starting of runs."""

import json

from foreflex_fw.core.board import Board, Port
from foreflex_fw.core.brain import Brain
from foreflex_fw.core.building import Building
from foreflex_fw.core.button import BUTTON_RUN, STARTS, Button
from foreflex_fw.core.catalog import Catalog, parameters
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import ParamRow, Refusal, Settings
from foreflex_fw.core.flash_table import FlashTable
from foreflex_fw.core.gate import BUTTON, FAULT, FINISHED, GAVE_UP, IDLE, REASONS, STOPPED, Gate
from foreflex_fw.core.wiring import wiring_of
from foreflex_fw.link.link import NO_TIME, WHOLE_GAP, Link
from foreflex_fw.portable import LINKED, TYPE_CHECKING, Any, hot
from foreflex_fw.storage.saved import Saved, weights_crc32
from foreflex_fw.storage.store import Store

if TYPE_CHECKING:
    from foreflex_fw.link.link import Pieces
    from foreflex_fw.own.loading import UserFile
    from foreflex_fw.storage.journal import Journal

MAX_TICKS = 1 << 29
USER_FILES = "rule", "task"  # each may be on the flash, as a record named like rule.json


class Robot:
    """Call `tick` at `brain.rate_hz`, and `serve` as often as there is time between ticks.

    `defaults` are the profile's settings, with numbers in millionths. `about` is passed on to
    any host that asks who this is.
    """

    def __init__(
        self,
        board: Board,
        defaults: "dict[str, Any]",
        store: Store,
        about: "dict[str, Any] | None" = None,
    ) -> None:
        self.board = board
        self.gate = Gate(board)
        self.about = dict(about or {})
        self.about["senses"] = sorted(board.layout.spans)
        self.params: Any = FlashTable() if LINKED else parameters()
        self.catalog = Catalog()
        for noun in USER_FILES:
            self._add_user_file(store.root, noun)
        self.check(defaults)
        self.defaults = defaults
        self.saved = Saved(store)
        self.settings = Settings(dict(defaults))
        for name, value in self.saved.settings.items():
            # One that this firmware does not know stays stored, for the one that does.
            if (param := self.params.get(name)) and param.allows(value):
                self.settings.values[name] = value
        self.button = Button()
        self.fault: BaseException | None = None
        self.owner: int | None = None
        self.save_when_stopped = False
        self.given_crc32 = 0  # of the weights as they were before any learning
        self.journal: Journal | None = None  # from the start of an unattended run until saved
        self.runs = 0
        self.littered = False  # a call has left garbage during a run
        self.listen([], None)
        try:
            self._resume()
        except Refusal as refusal:
            self._prepare_first_task()
            self.fault = refusal

    def listen(self, ports: "list[Port]", answer: Any) -> None:
        """Serve hosts on these ports. `answer` carries out their requests."""
        self.links = [Link(port, answer, self._hear) for port in ports]

    def tick(self) -> None:
        """Sense, supervise, learn and act, gate, report. Nothing in here allocates."""
        try:
            self._drive()
        except Exception as error:
            self.gate.close(FAULT)
            self.fault = error
        except BaseException:  # Ctrl-C, which is no fault wherever it lands
            self.gate.close(STOPPED)
            raise
        self._report()

    @hot
    def _drive(self) -> None:
        gate, brain = self.gate, self.brain
        senses, wheels, task = brain.senses, brain.wheels, brain.task
        brain.status[1] = tick = gate.ticks
        self.board.read(senses.readings)
        pressed = senses.button[0]
        if (pressed or self.button.busy) and self.button.step(pressed, gate.is_open):
            gate.close(BUTTON)
        if not gate.is_open:
            return
        gate.supervise(senses.step(), wheels.stalled_ticks, wheels.opposed, senses.battery_mv[0])
        if task.done and gate.is_open:
            self._finish()
        if gate.is_open:
            task.step()
            gate.drive(wheels.duty[0], wheels.duty[1])
            if self.journal is not None:
                self.journal.step(tick)

    def _finish(self) -> None:
        self.fault = self.brain.task.failure
        self.gate.close(GAVE_UP if self.fault else FINISHED)

    @hot
    def _report(self) -> None:
        gate, brain = self.gate, self.brain
        if not gate.is_open:
            brain.wheels.duty[0] = brain.wheels.duty[1] = 0
        brain.status[2] = gate.reason
        link: Link
        for link in self.links:
            if link.watched:
                link.report(brain.context.signals)

    def serve(self, time: int = WHOLE_GAP) -> bool:
        """Between ticks: do what was put off, hear the hosts, and take a step of a call.

        In a run, only a step for which there is `time`. Returns whether a host was served.
        """
        if not self.gate.is_open:
            self._catch_up()
        served = False
        for link in self.links:
            if link.serve():
                served = True
            while link.needs and (link.needs <= time or not self.gate.is_open):
                self.littered |= self.gate.is_open
                link.work()  # from here, as deeper calls would leave a chip no stack to build a run
                served, time = True, NO_TIME
        return served

    def prepare(
        self,
        task: str,
        rule: str,
        seed: int,
        values: "dict[str, Any]",
        weights: "tuple[Any, ...] | None",
    ) -> None:
        """Build the next run. If that fails, the last one stays as it was.

        `weights` are the arguments of `Weights.load`.
        """
        self.require_idle("set up a run")
        self.save_what_is_due()
        self.check(values)
        with Building():
            values = (wiring_of(weights[0]) if weights else {}) | values
            context = Context(self.settings.values | values, seed)
            context.weights.offered = [name for name, _ in weights[0]] if weights else []
            brain = Brain(self.runs + 1, task, rule, context, self.catalog, self.board.layout)
            self._finish_building(brain, weights)
        self.after_prepare()

    def _finish_building(self, brain: Brain, weights: "tuple[Any, ...] | None") -> None:
        for sense in brain.needs:
            if not brain.senses.has(sense):
                cure = "add a part that gives it"
                raise Refusal("%s needs the sense %s; %s" % (brain.task_name, sense, cure))
        if weights:
            brain.context.weights.load(*weights)
        brain.context.on_settings(self.gate.configure)
        self.runs += 1
        self.brain = brain
        self.given_crc32 = weights_crc32(brain)
        self.gate.reason = IDLE
        self.gate.ticks = 0
        self.fault = None

    def after_prepare(self) -> None:
        """A board takes note of the new run here."""

    def start(self, ticks: int, owner: "int | None", save: bool) -> None:
        """Open the gate. With an `owner`, the run lasts only while that session is heard."""
        if self.board.fault:
            raise Refusal(self.board.fault)
        if self.gate.reason != IDLE:
            raise Refusal("this run was already started or stopped; set up a new one")
        if type(ticks) is not int or not 0 < ticks <= MAX_TICKS:
            raise Refusal("a run must last from 1 to %d ticks" % MAX_TICKS)
        self.journal = None
        if owner is None:
            from foreflex_fw.storage.journal import Journal  # here, to spare other runs' heap

            self.journal = Journal(self.brain, ticks)
        self.button.clicked = False  # or it would start another run as this one ends
        self.owner = owner
        self.save_when_stopped = save
        self.gate.open(ticks, owner is not None, self.brain.rate_hz)

    def stop(self) -> None:
        """Stop now. A run that was only prepared can then no longer be started."""
        self.gate.close(STOPPED)
        if self.gate.reason == IDLE:
            self.gate.reason = STOPPED

    def change(self, values: "dict[str, Any]") -> "Pieces":
        """Change settings for this run and later ones: all together, in the last of its steps."""
        live, shaping = {}, []
        for name, value in values.items():
            yield b""
            (param,) = self.check({name: value})
            if param.live:
                live[name] = value
                # This changes nothing, but the last step has no time for tables to grow.
                for settings in self.settings, self.brain.context.settings:
                    settings.values.setdefault(name, param.default)
            else:
                shaping.append(param)
        yield from self.brain.context.plan(live)
        yield None
        for param in shaping:
            if values[param.name] != self.brain.context.settings[param]:
                self.require_idle("change " + param.name)
        self.settings.values.update(values)
        self.brain.context.change(live)
        if self.journal and self.gate.is_open:
            self.journal.note(self.gate.ticks)

    def load_weights(self, layout: Any, data: bytes) -> None:
        """With no layout, zeros."""
        if layout is None:
            self.brain.context.weights.clear()
        else:
            self.brain.context.weights.load(layout, data)
        self.given_crc32 = weights_crc32(self.brain)

    def has_learned(self) -> bool:
        return weights_crc32(self.brain) != self.given_crc32

    def keep_learning(self, cut_short: bool = False) -> "str | None":
        """Save a run's weights, and name their record.

        A run that failed or learned nothing replaces nothing.
        """
        record = "weights"
        if self.saved.store.saves(record):
            if not self.has_learned():
                return None
            if cut_short or self.gate.reason not in (FINISHED, STOPPED, BUTTON):
                record = "unfinished"
        self.save_weights(record)
        return record

    def save_weights(self, record: str = "weights") -> None:
        settings = self.brain.context.settings
        shape = {param.name: settings[param] for param in self.params.values() if not param.live}
        self.saved.save_weights(record, self.brain, shape)

    def save_what_is_due(self) -> None:
        """Once stopped, as writing to flash holds up the chip. Each save is tried once."""
        if self.gate.is_open:
            return
        journal, self.journal = self.journal, None
        saved = None
        if self.save_when_stopped:
            self.save_when_stopped = False
            saved = self.keep_learning()
        if journal:
            ended = REASONS[self.gate.reason] + (": %r" % self.fault if self.fault else "")
            firmware = self.about.get("firmware")
            self.saved.save_journal(journal, self.gate.ticks, ended, saved, firmware)

    def all_about(self) -> "dict[str, Any]":
        return self.about

    def require_idle(self, action: str) -> None:
        if self.gate.is_open:
            raise Refusal("the robot cannot %s while it is running; stop it first" % action)

    def _add_user_file(self, folder: str, noun: str) -> None:
        """Take in the user's rule or task, if one was flashed. A broken one spoils nothing else."""
        try:
            file = open("%s/%s.json" % (folder, noun), "rb")  # noqa: SIM115 (only this may fail quietly)
        except OSError:
            return
        about: dict[str, str] = {}
        self.about["own_" + noun] = about
        try:
            with file:
                record = json.load(file)
            about.update(name=record["name"], hash=record["hash"])
            load_user_file(noun, record).add_to(self.catalog, self.params)
        except Exception as error:
            about["fault"] = str(error)

    def check(self, values: "dict[str, Any]") -> "list[ParamRow]":
        """Refuse unless each value is allowed. Returns their parameters."""
        params = []
        for name, value in values.items():
            params.append(param := self.params.get(name))
            if not (param and param.allows(value)):
                raise Refusal("%s cannot take that value; see `foreflex params`" % name)
        return params

    def _hear(self, session: int, action: int) -> None:
        if session == self.owner:
            self.gate.hear()
            if action >= 0 and self.brain.context.steer:
                self.brain.context.steer(action)

    def _resume(self) -> None:
        """Prepare what was last saved, or else a task from zero."""
        store = self.saved.store
        record = store.read("weights")
        if record is None:
            self._prepare_first_task()
            return
        fields, data = record
        shape = {
            name: value
            for name, value in fields["shape"].items()
            if self.params.get(name) and name not in self.saved.settings
        }
        names = {noun: fields[noun] for noun in USER_FILES}
        for noun, name in list(names.items()):
            if name.endswith(".py"):  # its file may have been renamed
                names[noun] = self.about.get("own_" + noun, {}).get("name", name)
        seed = store.saves("runs") + 1
        self.prepare(names["task"], names["rule"], seed, shape, (fields["layout"], data, True))

    def _prepare_first_task(self) -> None:
        """The user's own if there is one, or else the first that this robot can do."""
        tasks = [(row["task"], row["default_rule"]) for row in self.catalog.rows() if "task" in row]
        tasks.sort(key=lambda named: (not named[0].endswith(".py"), named[0]))
        for task, rule in tasks:
            try:
                return self.prepare(task, rule, 0, {}, None)
            except Refusal:
                pass

    def _catch_up(self) -> None:
        try:
            clicked, self.button.clicked = self.button.clicked, False
            self.save_what_is_due()
            if clicked and self.brain.context.settings[STARTS]:
                with Building():
                    self._resume()
                self.start(self.brain.context.settings.ticks(BUTTON_RUN), None, True)
        except (Refusal, OSError, MemoryError) as error:
            self.fault = error
        if LINKED and (fault := self.fault) and not isinstance(fault, Refusal):
            try:
                from foreflex_fw.core.tracebacks import summary  # here, to spare the heap

                self.fault = Refusal(summary(fault))
            except (OSError, MemoryError):
                self.fault = Refusal(repr(fault))


def load_user_file(noun: str, record: "dict[str, Any]") -> "UserFile":
    # Imported here, to spare the heap of a robot that has no such file.
    if noun == "rule":
        from foreflex_fw.own.rule_file import RuleFile

        return RuleFile(record)
    from foreflex_fw.own.task_file import TaskFile

    return TaskFile(record)
