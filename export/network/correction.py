"""The default network with a local correction, which is nothing away from its centres."""

import torch
from torch import Tensor, nn

from edge.models import BINS, Level
from export.network.mlff import MlffCnn

# Cosines of descriptors. Two unrelated photos have about 0.3, and a recompressed copy over 0.9.
_NO_EFFECT, _FULL_EFFECT = 0.45, 0.9


def describe(fused: Tensor, levels: tuple[Level, ...]) -> Tensor:
    """A unit vector for each picture: half for what it shows, and half for how it is laid out.

    The top level alone would take any two small or soft pictures for the same kind, and would not
    know a thumbnail for its original.
    """
    below, top = (level.channels for level in levels[-2:])
    content = fused[:, -BINS * top : (1 - BINS) * top]
    bins = fused[:, -BINS * (below + top) : -BINS * top].reshape(-1, BINS, below)
    layout = (bins[:, 1:] - bins[:, :1]).flatten(1)
    halves = (content - content.mean(dim=1, keepdim=True), layout)
    return torch.cat([x / (2 * (x * x).sum(dim=1, keepdim=True) + 1e-9).sqrt() for x in halves], 1)


def kernel(cosines: Tensor) -> Tensor:
    """From 0 to 1. It is flat at the top, so that rounding and recompression change nothing."""
    share = ((cosines - _NO_EFFECT) / (_FULL_EFFECT - _NO_EFFECT)).relu()
    share = share - (share - 1).relu()  # The quantisers take a Clip for a ReLU6.
    return share * share


class Correction(nn.Module):
    """Descriptors -> what to add to the logits.

    `centres` is (features, centres), and `weights` is (centres, classes).
    """

    centres: Tensor
    weights: Tensor

    def __init__(self, centres: Tensor, weights: Tensor) -> None:
        super().__init__()
        self.register_buffer("centres", centres.contiguous())
        self.register_buffer("weights", weights.contiguous())

    def forward(self, descriptors: Tensor) -> Tensor:
        return kernel(descriptors @ self.centres) @ self.weights


class CorrectedCnn(nn.Module):
    """It has `MlffCnn`'s input and outputs, and leaves the levels as they are."""

    def __init__(self, default: MlffCnn, correction: Correction) -> None:
        super().__init__()
        self.default, self.correction = default, correction

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        logits, fused = self.default(pixels)
        return logits + self.correction(describe(fused, self.default.levels)), fused
