"""The paper's backbone: AlexNet's five convolutions, as Caffe has them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

CHANNELS = (96, 256, 384, 384, 256)
HIDDEN = 4096


class ContrastNorm(nn.Module):
    """Local response normalisation: x / (1 + alpha * the mean of x^2 over 5 channels)^0.75.

    PyTorch's own is slow on a CPU, so the sum is a product with a band matrix.
    """

    band: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        alpha = 1e-4 * 127.5**2  # Caffe's is for pixels that are not scaled to -1..1.
        index = torch.arange(channels)
        neighbours = (index[:, None] - index).abs() <= 2
        self.register_buffer("band", neighbours * alpha / 5, persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        cells = features.permute(0, 2, 3, 1)
        root = (1 + (cells * cells) @ self.band).rsqrt()
        return (cells * root * root.sqrt()).permute(0, 3, 1, 2)


class AlexNet(nn.Module):
    """Level n is the nth convolution's map, after its ReLU."""

    def __init__(self, narrowing: int = 1) -> None:
        super().__init__()
        self.level_channels = a, b, c, d, e = tuple(n // narrowing for n in CHANNELS)
        convolutions = [
            nn.Conv2d(3, a, 11, stride=4),
            nn.Conv2d(a, b, 5, padding=2, groups=2),
            nn.Conv2d(b, c, 3, padding=1),
            nn.Conv2d(c, d, 3, padding=1, groups=2),
            nn.Conv2d(d, e, 3, padding=1, groups=2),
        ]
        for convolution in convolutions:
            nn.init.kaiming_normal_(convolution.weight, nonlinearity="relu")
        self.convolutions = nn.ModuleList(convolutions)
        self.norms = nn.ModuleList([ContrastNorm(a), ContrastNorm(b)])

    def forward(self, features: Tensor) -> list[Tensor]:
        levels = []
        for index, convolution in enumerate(self.convolutions):
            features = convolution(features).relu()
            levels.append(features)
            if index < len(self.norms):
                features = functional.max_pool2d(self.norms[index](features), 3, 2)
        return levels
