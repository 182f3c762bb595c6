"""The viper kernels: all the vector arithmetic, and the only code that knows the Q formats.

Signals are Q14 (ONE is 1.0) and weights Q24. No intermediate value leaves 32 signed bits.
`x << pad >> pad` restores the sign of a load on 64-bit viper, which zero-extends it.
A kernel calls no other kernel, as each call costs about a thousand instructions.
"""

ONE = 1 << 14
WEIGHT_ONE = 1 << 24
WEIGHT_MAX = 4 * WEIGHT_ONE
SHARPNESS_ONE = 1 << 6  # of a softmax: one over its temperature
SHARPEST = 200 * SHARPNESS_ONE
