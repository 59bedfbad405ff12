"""Rounding one convolution's weights to int8."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# x86 CPUs without VNNI add two neighbouring uint8 x int8 products in a saturating int16
# (VPMADDUBSW). 255 x 128 fits in one, so two neighbours that add up to at most 128 are safe.
MAX_PAIR_SUM = 128


def round_weights(weights: Floats) -> tuple[NDArray[np.int8], Floats]:
    """(O, I, H, W) weights -> codes of that shape, and a step for each output channel."""
    magnitudes = np.abs(weights)
    steps = magnitudes.max(axis=(1, 2, 3)) / 127
    if weights.shape[1] > 1:  # Depthwise kernels widen to 16 bits first, and cannot saturate.
        # The two roundings can add up to 1 between them.
        steps = np.maximum(steps, np.abs(pair_sums(weights)).max(axis=1) / (MAX_PAIR_SUM - 0.5))
    # Folding batch norm into published weights leaves each channel on a grid of its own.
    steps = np.maximum(steps, _published_step(weights) or list(map(_published_step, weights)))
    # A channel of zeros still needs a step in which its bias fits an int32.
    steps = np.where(steps > 0, steps, steps.max() or 1.0)
    return np.rint(weights / steps[:, None, None, None]).astype(np.int8), steps


def rounding_shift(error: Floats, means: NDArray[np.float32]) -> Floats:
    """What the weights' rounding `error` adds to each output, given the inputs' channel means.

    The bias must cancel it, or borderline scores drift enough to lose detections.
    """
    means = means.reshape(-1, error.shape[1])  # A row for each group.
    means = np.repeat(means, len(error) // len(means), axis=0)
    shift: Floats = (error.sum(axis=(2, 3)) * means).sum(axis=1)
    return shift


def pair_sums(weights: Floats) -> Floats:
    """The sums of the weights that the CPU multiplies together, for each output channel."""
    flat = weights.transpose(0, 2, 3, 1).reshape(len(weights), -1)
    flat = np.pad(flat, ((0, 0), (0, 1)))
    sums: Floats = flat[:, :-1] + flat[:, 1:]
    # With an even number of input channels, pairs start at even places however they are packed.
    return sums[:, ::2] if weights.shape[1] % 2 == 0 else sums


def _published_step(weights: Floats) -> float:
    """The grid that the weights already lie on, or 0.

    The default models' were published in eight bits. A channel that keeps their step is not
    rounded a second time, and so is exact.
    """
    values = np.unique(weights)
    if not 1 < len(values) <= 256:
        return 0.0
    rough = np.diff(values).min()
    extreme = np.abs(values).max()
    step = float(extreme / np.rint(extreme / rough))
    return step if np.allclose(values / step, np.rint(values / step), atol=0.01) else 0.0
