"""The default backbone: MobileNetV2 of width 1.4, with batch norm folded into the convolutions."""

from torch import Tensor, nn
from torch.nn import functional

_STEM_CHANNELS = 32  # Of 48: `edge.models.default.weights` drops 16 that nothing reads.
_TOP_CHANNELS = 1792
# Output channels, blocks, and the first block's stride.
_STAGES = ((24, 1, 1), (32, 2, 2), (48, 3, 2), (88, 4, 2), (136, 3, 1), (224, 3, 2), (448, 1, 1))


class SameConv(nn.Conv2d):
    """A 3 x 3 convolution padded as TensorFlow pads even sizes: (0, 1) at stride 2."""

    def __init__(self, inputs: int, outputs: int, stride: int, groups: int = 1) -> None:
        super().__init__(inputs, outputs, 3, stride, padding=int(stride == 1), groups=groups)

    def forward(self, features: Tensor) -> Tensor:
        if self.stride[0] == 2:
            features = functional.pad(features, (0, 1, 0, 1))
        return super().forward(features)


class InvertedResidual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int, expansion: int) -> None:
        super().__init__()
        hidden = inputs * expansion
        self.expand = nn.Conv2d(inputs, hidden, 1) if expansion > 1 else None
        self.depthwise = SameConv(hidden, hidden, stride, groups=hidden)
        self.project = nn.Conv2d(hidden, outputs, 1)
        self.halves = stride == 2
        self.residual = stride == 1 and inputs == outputs

    def forward(self, features: Tensor) -> Tensor:
        hidden = features if self.expand is None else functional.relu6(self.expand(features))
        result: Tensor = self.project(functional.relu6(self.depthwise(hidden)))
        return features + result if self.residual else result


class MobileNetV2(nn.Module):
    """Gives five feature maps, the last one at each stride from 2 to 32: levels 1 to 5."""

    level_channels = (24, 32, 48, 136, _TOP_CHANNELS)

    def __init__(self) -> None:
        super().__init__()
        self.stem = SameConv(3, _STEM_CHANNELS, stride=2)
        self.blocks = nn.ModuleList()
        inputs = _STEM_CHANNELS
        for outputs, count, stride in _STAGES:
            for index in range(count):
                expansion = 6 if self.blocks else 1
                self.blocks.append(
                    InvertedResidual(inputs, outputs, 1 if index else stride, expansion)
                )
                inputs = outputs
        self.top = nn.Conv2d(inputs, _TOP_CHANNELS, 1)

    def forward(self, pictures: Tensor) -> list[Tensor]:
        levels = []
        features = functional.relu6(self.stem(pictures))
        for block in self.blocks:
            if block.halves:
                levels.append(features)
            features = block(features)
        return [*levels, functional.relu6(self.top(features))]
