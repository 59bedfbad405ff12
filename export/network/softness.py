"""The default model's fusion head, which takes back what softness adds to the nsfw score."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn

from edge.models import BINS, Level
from export.network.heads import Standardiser

MAX_OFFSET = 1.5
"""In logits. With a larger one and the second opinion, hardly any thumbnail is flagged."""
_HIDDEN = 32


class SoftnessHead(nn.Module):
    """The fused levels -> the same offset, from `-MAX_OFFSET` to 0, for each nsfw class.

    It reads the global means of the levels below the top one. They show small size, blur and
    compression, and not the pretrained classifier's answer, which it could learn to cancel.
    """

    nsfw: Tensor

    def __init__(self, levels: Sequence[Level], is_nsfw: Sequence[bool]) -> None:
        super().__init__()
        starts = accumulate((BINS * level.channels for level in levels), initial=0)
        spans = [(at, at + one.channels) for at, one in zip(starts, levels[:-1], strict=False)]
        self.standardiser = _MeansStandardiser(spans)
        self.hidden = nn.Linear(len(self.standardiser.mean), _HIDDEN)
        self.output = nn.Linear(_HIDDEN, 1)
        self.register_buffer("nsfw", torch.tensor(is_nsfw).float(), persistent=False)

    def forward(self, fused: Tensor) -> Tensor:
        offset: Tensor = self.output(self.hidden(self.standardiser(fused)).relu())
        if not self.training:  # The bounds have no gradient. The quantisers take Clip for ReLU6.
            offset = offset.relu() - (offset - MAX_OFFSET).relu()
        return -offset * self.nsfw


class _MeansStandardiser(Standardiser):
    def __init__(self, spans: Sequence[tuple[int, int]]) -> None:
        super().__init__(sum(end - start for start, end in spans))
        self._spans = spans

    def fit(self, sample: Tensor, levels: Sequence[Level]) -> None:
        means = self._means(sample)
        self.mean.copy_(means.mean(dim=0))
        self.scale.copy_(1 / (means.std(dim=0) + 1e-3))

    def forward(self, features: Tensor) -> Tensor:
        return super().forward(self._means(features))

    def _means(self, fused: Tensor) -> Tensor:
        return torch.cat([fused[:, start:end] for start, end in self._spans], dim=1)
