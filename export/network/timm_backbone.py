"""A timm model as a backbone, or whole, with its own classifier."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.models import Level, Size
from export.network import timm_files
from export.network.mlff import scaled
from export.network.pooling import SpatialPyramidPool
from export.network.timm_files import Config

_TOP = 5


def own_size(config: Config) -> Size:
    return Size(*config["pretrained_cfg"].get("input_size", (3, 224, 224))[1:])


def has_fixed_size(config: Config) -> bool:
    return bool(config["pretrained_cfg"].get("fixed_input_size"))


class TimmBackbone(nn.Module):
    """The last five stages are levels 1 to 5. A transformer's are five evenly spaced blocks.

    With fewer stages, the first stands in for the levels below it. A model that takes one size
    only resizes other input itself, so that its graph takes any, as the runtime expects.
    """

    gain: Tensor
    offset: Tensor

    def __init__(self, config: Config, fixed: bool = False) -> None:
        super().__init__()
        model: Any = timm_files.create(config)
        self.model: Any = model
        self._size = own_size(config) if fixed or has_fixed_size(config) else None
        settings = model.pretrained_cfg | config["pretrained_cfg"]
        mean, spread = (torch.tensor(settings[key])[:, None, None] for key in ("mean", "std"))
        self.register_buffer("gain", 0.5 / spread, persistent=False)
        self.register_buffer("offset", (0.5 - mean) / spread, persistent=False)

        with torch.no_grad():
            blank = torch.zeros(1, 3, *own_size(config))
            maps = model.eval().forward_intermediates(blank)[1]
        count = len(maps)
        if maps[0].shape[2:] == maps[-1].shape[2:]:
            self._stages = [max(0, round(count * n / _TOP) - 1) for n in range(1, _TOP + 1)]
        else:
            self._stages = [max(0, count - _TOP + n) for n in range(_TOP)]
        self.level_channels = tuple(maps[stage].shape[1] for stage in self._stages)

    def forward(self, pictures: Tensor) -> list[Tensor]:
        return self.run(pictures)[1]

    def run(self, pictures: Tensor) -> tuple[Tensor, list[Tensor]]:
        """What the model's own head takes, and the levels."""
        final, maps = self.model.forward_intermediates(self.own_input(pictures))
        return final, [maps[stage] for stage in self._stages]

    def own_input(self, pictures: Tensor) -> Tensor:
        if self._size:
            pictures = functional.interpolate(pictures, tuple(self._size), mode="bilinear")
        return pictures * self.gain + self.offset


class TimmClassifier(nn.Module):
    """Someone else's classifier with `MlffCnn`'s input and outputs. The levels do not affect it."""

    def __init__(self, config: Config, levels: Sequence[int] = (2, 3, 4, 5)) -> None:
        super().__init__()
        self.backbone = TimmBackbone(config, fixed=True)
        self.pool = SpatialPyramidPool()
        self.levels = tuple(Level(n, self.backbone.level_channels[n - 1]) for n in levels)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        final, maps = self.backbone.run(scaled(pixels))
        fused = torch.cat([self.pool(maps[level.number - 1]) for level in self.levels], dim=1)
        return self.backbone.model.forward_head(final), fused

    def plain_logits(self, pixels: Tensor) -> Tensor:
        """By the model's usual path, which `forward` must agree with."""
        logits: Tensor = self.backbone.model(self.backbone.own_input(scaled(pixels)))
        return logits
