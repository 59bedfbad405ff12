"""Which of a backbone's layers learn."""

import torch
from torch import nn

from edge.models import Size
from export.network.mlff import MlffCnn


def freeze(network: MlffCnn, levels: int, size: Size) -> None:
    """All that makes the first `levels` levels, and all that no fused level needs.

    The topmost fused level always learns.
    """
    top = network.levels[-1].number
    parameters = list(network.backbone.parameters())
    maps = network.eval().backbone(torch.zeros(1, 3, *size))

    def makes(level: int) -> list[bool]:
        if level == 0:
            return [False] * len(parameters)
        total = maps[level - 1].sum()
        gradients = torch.autograd.grad(total, parameters, retain_graph=True, allow_unused=True)
        return [gradient is not None for gradient in gradients]

    needed, early = makes(top), makes(min(levels, top - 1))
    for parameter, is_needed, is_early in zip(parameters, needed, early, strict=True):
        parameter.requires_grad_(is_needed and not is_early)


def set_learning(network: MlffCnn, pretrained: bool) -> None:
    """Pretrained batch norm keeps its statistics: small, balanced batches would give worse ones."""
    network.train()
    for module in network.backbone.modules():
        if pretrained and isinstance(module, nn.BatchNorm2d):
            module.eval()
