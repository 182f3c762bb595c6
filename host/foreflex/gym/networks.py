"""A float network of rectified linear units, made into the words of the firmware's.

Multiplying a unit's weights by a positive number, and dividing those that it feeds by the same,
changes no output. That brings most networks into the chip's range with their values unchanged.
"""

import itertools
from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from foreflex_base.arrays import Floats
from foreflex_base.errors import ForeflexError
from foreflex_fw.kernels import ONE, WEIGHT_MAX, WEIGHT_ONE
from foreflex_fw.kernels.neural import INPUT_GAIN, forward
from foreflex_fw.learning.network import MOST_WEIGHTS, count_weights, widest
from foreflex_fw.portable import zeros

Layers = list[Floats]  # each with a row for each unit: its weights, and last its bias

RANGE = 0.9 * WEIGHT_MAX / WEIGHT_ONE  # of weights and of activations, with some room to learn
LEAST_AGREEMENT = 0.99
PROBES = 2000


def sizes_of(layers: Layers) -> list[int]:
    return [layers[0].shape[1] - 1, *(len(layer) for layer in layers)]


def chip_words(layers: Layers) -> "array[int]":
    """Weights with which the firmware takes the same actions, on observations from 0 to 1."""
    sizes = sizes_of(layers)
    _check_size(sizes)
    points = np.random.default_rng(0).beta(0.7, 0.7, (PROBES, sizes[0]))  # the edges matter too
    observations = np.round(points * ONE).astype(int)
    best = outputs(layers, observations / ONE)
    best = best == best.max(axis=1, keepdims=True)
    x = INPUT_GAIN * (observations / ONE - 0.5)
    *hidden, last = _balanced(_centred(layers), x)
    # Only the differences between the outputs choose the action, and those can be scaled freely.
    advantages = last - last.mean(axis=0)
    advantages /= _extent([*hidden, advantages], x) / (RANGE / 2) or 1
    agreement = 0.0
    for candidate in [*hidden, last], [*hidden, advantages]:
        if _extent(candidate, x) <= RANGE:
            flat = np.concatenate([layer.ravel() for layer in candidate])
            words = array("i", np.round(flat * WEIGHT_ONE).astype(int).tolist())
            agreement = best[np.arange(PROBES), chip_actions(words, sizes, observations)].mean()
            if agreement > (1 + LEAST_AGREEMENT) / 2:  # with a margin, as this is a sample
                return words
    raise ForeflexError(
        f"in integers the network would take the same action on only {agreement:.1%} of "
        "observations, as it values its actions almost alike; train it for longer"
    )


def outputs(layers: Layers, x: Floats) -> Floats:
    """For each row of `x`."""
    for layer in layers[:-1]:
        x = np.maximum(_affine(layer, x), 0)
    return _affine(layers[-1], x)


def chip_actions(
    words: "array[int]", sizes: Sequence[int], observations: NDArray[np.int_]
) -> list[int]:
    """The greedy actions of the firmware's own kernel."""
    h, ended, actions = zeros(sum(sizes) + len(sizes) - 1), array("i", [*sizes, 0]), []
    for observation in observations.tolist():
        best = forward(h, words, ended, array("i", observation))
        actions.append(h[-sizes[-1] :].index(best))
    return actions


def _check_size(sizes: list[int]) -> None:
    if (count := count_weights(sizes)) > MOST_WEIGHTS:
        inputs, *hidden, actions = sizes
        too_wide = (
            n for n in itertools.count(1) if count_weights([inputs, n, n, actions]) > MOST_WEIGHTS
        )
        pair = [next(too_wide) - 1] * 2
        raise ForeflexError(
            f"a network with the hidden layers {hidden} has {count} weights, and the chip's limit "
            f"is {MOST_WEIGHTS}; train one with a net_arch of at most "
            f"[{widest(inputs, actions)}] or {pair}"
        )


def _centred(layers: Layers) -> Layers:
    """The same function, of the inputs as the kernel shifts and stretches them."""
    weights, bias = layers[0][:, :-1], layers[0][:, -1]
    return [np.column_stack([weights / INPUT_GAIN, bias + weights.sum(axis=1) / 2]), *layers[1:]]


def _balanced(layers: Layers, x: Floats) -> Layers:
    """The same function, with each hidden unit peaking near 1 and its weights in range."""
    layers = [layer.copy() for layer in layers]
    for layer, following in itertools.pairwise(layers):
        peaks = _affine(layer, x).max(axis=0)
        divisors = np.maximum(peaks, np.abs(layer).max(axis=1) / (RANGE / 2))
        layer /= np.where(divisors, divisors, 1)[:, None]
        following[:, :-1] *= divisors
        x = np.maximum(_affine(layer, x), 0)
    return layers


def _extent(layers: Layers, x: Floats) -> float:
    """The largest output, or weight of the last layer."""
    return float(max(np.abs(outputs(layers, x)).max(), np.abs(layers[-1]).max()))


def _affine(layer: Floats, x: Floats) -> Floats:
    return np.asarray(x @ layer[:, :-1].T + layer[:, -1])
