"""The multi-level feature fusion network: section 2.1 and figure 2(a) of the paper."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from edge.models import BINS, Level
from export.network.heads import FusionHead
from export.network.pooling import SpatialPyramidPool
from export.network.softness import SoftnessHead


def scaled(pixels: Tensor) -> Tensor:
    """uint8 (N, H, W, 3) -> (N, 3, H, W), from -1 to 1."""
    # TensorRT allows uint8 only at the input, so the cast comes before the transposition.
    return pixels.float().permute(0, 3, 1, 2) / 127.5 - 1


class MlffCnn(nn.Module):
    """uint8 pictures (N, H, W, 3) -> class logits and the fused, pooled levels.

    `backbone` maps `scaled` pictures to one feature map for each of `level_channels`. The logits
    come from `depth` hidden layers on the pooled `levels`.

    With `shortcut`, and the top level among them, `classifier(its global bin)` is added. The fusion
    head then starts at zero, so a pretrained classifier keeps its scores until that is trained.
    """

    def __init__(
        self,
        backbone: nn.Module,
        level_channels: Sequence[int],
        classes: int,
        levels: Sequence[int] = (2, 3, 4, 5),
        hidden: int = 256,
        depth: int = 1,
        shortcut: bool = True,
    ) -> None:
        super().__init__()
        top = len(level_channels)
        if not levels or not set(levels) <= set(range(1, top + 1)):
            raise ValueError(f"levels must be among 1 to {top}, not {list(levels)}")
        self.levels = tuple(Level(n, level_channels[n - 1]) for n in sorted(set(levels)))
        self.backbone = backbone
        self.pool = SpatialPyramidPool()
        self.classifier: nn.Module | None = None
        if shortcut and top in levels:
            self.classifier = nn.Linear(level_channels[-1], classes)
        fused = BINS * sum(level.channels for level in self.levels)
        fusion = FusionHead(fused, [hidden] * depth, classes)
        if self.classifier is not None:
            fusion.start_at_zero()
        self.fusion: FusionHead | SoftnessHead | None = fusion

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        fused = self.fuse(self.backbone(scaled(pixels)))
        return self.logits(fused), fused

    def fuse(self, maps: Sequence[Tensor]) -> Tensor:
        return torch.cat([self.pool(maps[level.number - 1]) for level in self.levels], dim=1)

    def top_means(self, fused: Tensor) -> Tensor:
        channels = self.levels[-1].channels
        return fused[:, -BINS * channels : (1 - BINS) * channels]

    def logits(self, fused: Tensor) -> Tensor:
        heads = ((self.classifier, self.top_means(fused)), (self.fusion, fused))
        first, *other = (head(features) for head, features in heads if head is not None)
        logits: Tensor = sum(other, first)
        return logits
