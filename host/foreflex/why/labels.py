"""What each of a run's weights stands for."""

from dataclasses import dataclass
from itertools import pairwise

from foreflex.why import course
from foreflex.why.learners import Chooser, Neuron, learners_in, parts_of
from foreflex_fw.core.brain import Brain
from foreflex_fw.learning.correlation import CorrelationRule
from foreflex_fw.learning.exploration import Explorer
from foreflex_fw.learning.lead_bank import LeadBank
from foreflex_fw.learning.network import count_weights, sizes_in
from foreflex_fw.learning.table import Table


@dataclass(frozen=True)
class Label:
    """A block's meaning, and the places in it of each named group. No groups: not worth a look."""

    meaning: str
    groups: dict[str, list[int]]


def weight_labels(brain: Brain) -> dict[str, Label]:
    """By the name of each block."""
    known: dict[int, Label] = {}
    for learner in learners_in(brain):
        if isinstance(learner, Neuron):
            known[id(learner.rule.w)] = _filters(learner)
        else:
            known |= _tables(learner)
    for block, weights in brain.context.weights.blocks:
        if block.endswith(".sides"):
            groups = {f"input {at}": [at] for at in range(len(weights))}
            known[id(weights)] = Label("Each sensor's side: left is positive", groups)
        elif meaning := course.BLOCKS.get(block.rpartition(".")[2]):
            known[id(weights)] = Label(meaning, {"": list(range(len(weights)))})
    for neuron in parts_of(brain, CorrelationRule):
        if not neuron.n:
            known[id(neuron.w)] = Label("That of a bare reflex, which never changes", {})
    for explorer in parts_of(brain, Explorer):
        known[id(explorer.age)] = Label("Counts decisions, so that exploration can fade", {})
    return {
        name: known.get(id(block)) or _layers(name) or Label("", {"": list(range(len(block)))})
        for name, block in brain.context.weights.blocks
    }


def _filters(neuron: Neuron) -> Label:
    each = neuron.rule.filters
    groups = {n: list(range(at * each, (at + 1) * each)) for at, n in enumerate(neuron.predictors)}
    lead = isinstance(neuron.rule.bank, LeadBank)
    parts = "value and rate of change" if lead else "filters, from fast to slow"
    return Label(f"Each predictor's {parts}", groups | {"reflex": [neuron.rule.n]})


def _tables(chooser: Chooser) -> dict[int, Label]:
    labels = {}
    for table in vars(chooser.loop.rule).values():
        if isinstance(table, Table):
            per_action = table.outputs > 1
            names = chooser.actions if per_action else [""]
            groups = {n: list(range(at, len(table.w), table.outputs)) for at, n in enumerate(names)}
            what = "How much it favours each action" if per_action else "The reward that it expects"
            labels[id(table.w)] = Label(f"{what}, in each tile of the observation", groups)
    return labels


def _layers(block: str) -> Label | None:
    sizes = sizes_in(block)
    if len(sizes) < 2:
        return None
    ends = [count_weights(sizes[:layers]) for layers in range(1, len(sizes) + 1)]
    groups = {f"layer {at}": list(range(*span)) for at, span in enumerate(pairwise(ends), 1)}
    return Label("The network's weights and biases", groups)
