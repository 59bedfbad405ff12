"""Whether a back end gives the float model's outputs at some shape.

It needs no photos, and finds gross errors. The fidelity gate finds small drift.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edge.backends import Backend, Outputs
from edge.backends.tensorrt import Shape
from edge.media import squash
from edge.models import INPUT, OUTPUTS, Size

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_PATTERNS = 5  # Odd, so that rows a power of two apart differ.
_LEAST_PROBABILITY = 1e-4


class Errors(NamedTuple):
    scores: float
    """The mean difference in the log of a probability. It shows even where all are near 0 or 1."""
    levels: float
    """The length of the difference in the pooled levels, over their own."""

    def within(self, limits: "Errors") -> bool:
        return self.scores <= limits.scores and self.levels <= limits.levels  # False for NaN.


LIMITS = {"fp32": Errors(0.01, 0.005), "fp16": Errors(0.1, 0.05), "int8": Errors(0.8, 0.2)}


def worst_errors(reference: "InferenceSession", candidate: Backend, shape: Shape) -> Errors:
    """Over every pattern and row, in two runs at least: only the second is a CUDA graph's."""
    pixels = np.stack([pattern(seed, shape.size) for seed in range(_PATTERNS)])
    runs = range(max(2, 1 + _PATTERNS - shape.batch))
    batches = [(np.arange(shape.batch) + run) % _PATTERNS for run in runs]
    # One at a time, since a large picture takes gigabytes.
    rows = [reference.run(OUTPUTS, {INPUT: picture[None]}) for picture in pixels]
    expected = Outputs.joined(rows[index] for index in np.concatenate(batches))
    found = Outputs.joined(candidate.start(pixels[indices])() for indices in batches)

    with np.errstate(all="ignore"):
        logs = [np.log(np.maximum(o.probabilities, _LEAST_PROBABILITY)) for o in (found, expected)]
        gaps = np.linalg.norm(found.levels - expected.levels, axis=1)
        levels = gaps / np.maximum(np.linalg.norm(expected.levels, axis=1), 1e-6)
        return Errors(float(np.abs(logs[0] - logs[1]).mean(axis=1).max()), float(levels.max()))


def pattern(seed: int, size: Size) -> NDArray[np.uint8]:
    """Coloured noise with detail at every scale, as a photo has."""
    random = np.random.default_rng(seed)
    layers = [
        squash(Image.fromarray(random.integers(0, 256, (side, side, 3), np.uint8)), size)
        for side in (2, 4, 8, 16, 32, 64, 128)
    ]
    stretched: NDArray[np.float64] = 128 + 3 * (np.mean(layers, axis=0) - 128)
    return stretched.clip(0, 255).astype(np.uint8)
