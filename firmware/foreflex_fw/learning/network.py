"""The shape of a small network, and the block of weights that is named after it."""

from array import array

from foreflex_fw.core.context import Context
from foreflex_fw.core.declarations import Param, Refusal
from foreflex_fw.kernels import ONE, WEIGHT_ONE
from foreflex_fw.kernels.sampling import draw
from foreflex_fw.portable import zeros

HIDDEN = Param(
    "dqn.hidden", 16, (1, 48), "", "Hidden units, unless given weights", whole=True, live=False
)
MOST_WEIGHTS = 600  # a decision needs a pass through all of them within one tick
FIRST_HIDDEN, FIRST_OUTPUT = WEIGHT_ONE // 2, WEIGHT_ONE // 8  # new weights lie within these


def count_weights(sizes: "list[int]") -> int:
    """With the biases. `sizes` counts each layer's units, from the inputs to the outputs."""
    return sum([(sizes[at - 1] + 1) * sizes[at] for at in range(1, len(sizes))])


def widest(inputs: int, outputs: int) -> int:
    """The most units that a lone hidden layer can have."""
    return (MOST_WEIGHTS - outputs) // (inputs + 1 + outputs)


def block_name(rule: str, sizes: "list[int]") -> str:
    """Such as seek.dqn.2x16x3."""
    return rule + "." + "x".join([str(size) for size in sizes])


def sizes_in(block: str) -> "list[int]":
    """The sizes that a block's name holds, or none if it is no network's."""
    parts = block.split(".")[-1].split("x")
    return [int(p) for p in parts] if all(p.isdigit() and int(p) for p in parts) else []


class Network:
    """It takes its hidden layers from the weights that the run starts with, if there are any."""

    def __init__(self, context: Context, name: str, inputs: int, outputs: int) -> None:
        hidden = [context.settings.scaled(HIDDEN)]
        for block in context.weights.offered:
            if block.startswith(name + "."):
                hidden = sizes_in(block)[1:-1] or hidden
        sizes = [inputs] + hidden + [outputs]
        self.count = count_weights(sizes)
        if self.count > MOST_WEIGHTS:
            raise Refusal(
                "the network would hold %d weights, and the limit is %d; give it at most %d "
                "hidden units" % (self.count, MOST_WEIGHTS, widest(inputs, outputs))
            )
        self.w = w = context.weights.claim(block_name(name, sizes), self.count)
        self.sizes = array("i", sizes)
        self.sizes.append(0)
        self.outputs_at = sum(sizes[:-1]) + len(sizes) - 1
        self.units = self.outputs_at + outputs
        rng, in_hidden_layers = context.rng("network"), count_weights(sizes[:-1])
        for k in range(self.count):
            within = FIRST_HIDDEN if k < in_hidden_layers else FIRST_OUTPUT
            w[k] = (2 * draw(rng) - ONE) * (within // ONE)

    def activations(self) -> "tuple[array[int], memoryview]":
        """Room for one pass through it, and the part of that which the outputs fill."""
        h = zeros(self.units)
        return h, memoryview(h)[self.outputs_at :]
