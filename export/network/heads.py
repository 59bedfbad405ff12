"""From pooled levels to class logits."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from edge.models import BINS, Level

_DROPOUT = 0.5
_LEFT_OUT = -1e4


class Standardiser(nn.Module):
    """Puts levels of very different scales on one. It changes nothing until it is fitted."""

    mean: Tensor
    scale: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))

    def fit(self, sample: Tensor, levels: Sequence[Level]) -> None:
        """Each level gets the same weight in all, half of it for its four quadrants together.

        Otherwise the top level, which has most of the channels, would dominate.
        """
        bins = torch.tensor([1, 0.5, 0.5, 0.5, 0.5])
        weights = torch.cat([bins.repeat_interleave(x.channels) / x.channels**0.5 for x in levels])
        weights = weights.to(sample.device) / weights.square().mean().sqrt()
        spread = sample.std(dim=0, correction=0)
        self.mean.copy_(sample.mean(dim=0))
        # The floor keeps a channel that the sample hardly excites from being blown up.
        self.scale.copy_(weights / (spread + 0.2 * spread.mean() + 1e-6))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) * self.scale


class FusionHead(nn.Module):
    """Fully connected layers on the fused levels: the green box of figure 2(a)."""

    def __init__(self, features: int, hidden: Sequence[int], classes: int) -> None:
        super().__init__()
        self.standardiser = Standardiser(features)
        self.hidden = nn.Sequential()
        for inputs, outputs in pairwise([features, *hidden]):
            self.hidden.extend([nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(_DROPOUT)])
        self.output = nn.Linear(hidden[-1], classes)

    def start_at_zero(self) -> None:
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, fused: Tensor) -> Tensor:
        logits: Tensor = self.output(self.hidden(self.standardiser(fused)))
        return logits


class LevelHeads(nn.Module):
    """PT-CNN's supervision, the red boxes of figure 2(b): a classifier on every pooled level."""

    def __init__(self, levels: Sequence[Level], classes: int) -> None:
        super().__init__()
        self.widths = [BINS * level.channels for level in levels]
        self.standardiser = Standardiser(sum(self.widths))
        self.dropout = nn.Dropout(_DROPOUT)
        self.heads = nn.ModuleList(nn.Linear(width, classes) for width in self.widths)

    def forward(self, fused: Tensor) -> Tensor:
        """(levels, N, classes)"""
        levels = self.dropout(self.standardiser(fused)).split(self.widths, dim=1)
        return torch.stack([head(level) for head, level in zip(self.heads, levels, strict=True)])


class RegroupedClassifier(nn.Module):
    """A pretrained classifier's answers under other class names.

    `shares` is (new classes, old classes): how each old class's probability is shared out.
    """

    log_shares: Tensor

    def __init__(self, pretrained: nn.Module, shares: Tensor) -> None:
        super().__init__()
        self.pretrained = pretrained
        self.register_buffer("log_shares", shares.log().clamp(min=_LEFT_OUT))

    def forward(self, features: Tensor) -> Tensor:
        terms: Tensor = self.pretrained(features)[:, None] + self.log_shares
        most = terms.amax(dim=2).detach()  # TensorRT's own log-sum-exp overflows.
        return most + (terms - most[..., None]).exp().sum(dim=2).log()
