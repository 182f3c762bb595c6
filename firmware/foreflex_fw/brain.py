"""One run's working parts, built afresh so that settings, seed and weights decide everything."""

from foreflex_fw.catalog import Catalog
from foreflex_fw.kit import Kit
from foreflex_fw.link.table import RATE, Signal
from foreflex_fw.senses import RAW, Senses
from foreflex_fw.task import Task
from foreflex_fw.wheels import Wheels

STATUS = (
    Signal("run", 1, "", "Counts the runs set up since boot"),
    Signal("tick", 1, "", "Ticks that this run had driven before this one"),
    Signal("state", 1, "", "0 while running, else why not"),
)
HEALTH = (
    Signal("loop_s", 1_000_000, "s", "Time that the last tick took"),
    Signal("overruns", 1, "", "Ticks that started late"),
    Signal("free_bytes", 1, "bytes", "Free heap"),
)


class Brain:
    def __init__(self, number: int, task: str, rule: str, kit: Kit, catalog: Catalog) -> None:
        declared, task_class, loop_class, rule_class = catalog.find(task, rule)
        self.needs = declared["needs"]
        self.number = number
        self.task_name = task
        self.rule_name = rule
        self.kit = kit
        kit.finishers = []
        self.rate_hz = kit.settings.scaled(RATE)
        self.status = kit.signals.claim(*STATUS)
        self.status[0] = number
        self.health = kit.signals.claim(*HEALTH)  # written by whatever keeps the time
        self.readings = kit.signals.claim(*RAW)
        self.senses = Senses(kit, self.readings)
        self.sense = self.senses.step  # bound once, for speed
        self.wheels = Wheels(kit, self.senses)
        self.task: Task = task_class(
            kit, self.senses, self.wheels, lambda: loop_class(kit, rule, rule_class)
        )
        for function, argument in kit.finishers:
            function(argument)
        kit.weights.mark_initial()
