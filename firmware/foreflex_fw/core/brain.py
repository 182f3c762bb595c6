"""One run's working parts, built afresh so that settings, seed and weights decide everything."""

from foreflex_fw.core.catalog import Catalog
from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import RATE, Signal
from foreflex_fw.core.layout import Layout
from foreflex_fw.core.senses import Senses
from foreflex_fw.core.task import Task
from foreflex_fw.core.wheels import Wheels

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
    def __init__(
        self, number: int, task: str, rule: str, context: Context, catalog: Catalog, layout: Layout
    ) -> None:
        declared, classes = catalog.look_up(task, rule, context.settings)
        task_class, loop_class, rule_class, context.underneath = classes
        self.needs = declared["needs"]
        self.scores = declared["scores"]
        self.number = number
        self.task_name = task
        self.rule_name = rule
        self.context = context
        context.finishers = []
        self.rate_hz = context.settings.scaled(RATE)
        self.status = context.signals.claim(*STATUS)
        self.status[0] = number
        self.health = context.signals.claim(*HEALTH)  # written by whatever keeps the time
        self.senses = context.senses = Senses(context, layout)
        self.wheels = context.wheels = Wheels(context, self.senses)
        self.task: Task = task_class(
            context, self.senses, self.wheels, lambda: loop_class(context, rule, rule_class)
        )
        for function, argument in context.finishers:
            function(argument)
        context.weights.mark_initial()
