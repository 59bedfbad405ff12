"""The default model as a PyTorch network, and its description."""

import torch

from edge.models import Description
from edge.models.default import (
    LABELS,
    LICENCE,
    PRETRAINED,
    SPEC,
    THRESHOLDS,
    head_tensors,
    pretrained_tensors,
)
from export.data.label_map import LabelMap
from export.network.mlff import MlffCnn
from export.network.mobilenet import MobileNetV2
from export.network.softness import SoftnessHead

LABEL_MAP = LabelMap(LABELS, ("harmless", "explicit", "harmless", "explicit", "suggestive"))


def default_network(package: bytes | None, *, trained: bool = True) -> MlffCnn:
    """MLFF-CNN with the package's backbone and classifier, and the shipped fusion head.

    Without a `package` those two have random weights, as the head has unless it is `trained`.
    """
    network = MlffCnn(MobileNetV2(), MobileNetV2.level_channels, len(LABELS))
    network.fusion = SoftnessHead(network.levels, LABEL_MAP.is_nsfw)
    known = (pretrained_tensors(package) if package else {}) | (head_tensors() if trained else {})
    network.load_state_dict(network.state_dict() | {k: torch.tensor(v) for k, v in known.items()})
    return network.eval()


def default_description(network: MlffCnn) -> Description:
    return Description(
        name=PRETRAINED.name,
        precision="fp32",
        labels=LABEL_MAP.labels,
        explicit_labels=LABEL_MAP.named("explicit"),
        suggestive_labels=LABEL_MAP.named("suggestive"),
        height=224,
        width=224,
        resize="squash-bilinear",
        levels=network.levels,
        thresholds=THRESHOLDS,
        origin=f"MobileNetV2Mid from {SPEC} (Infinite Red, Gant Laborde); head by EdgeVeil",
        licence=LICENCE,
        base=PRETRAINED,
        takes_second_opinion=True,
    )
