"""The default model as a PyTorch network, and its description."""

import torch

from edge.models import Description
from edge.models.default import LABELS, PRETRAINED, SPEC, pretrained_tensors
from edge.models.default import LICENCE as LICENCE
from edge.models.default import THRESHOLDS as THRESHOLDS
from export.data.label_map import LabelMap
from export.network.mlff import MlffCnn
from export.network.mobilenet import MobileNetV2

LABEL_MAP = LabelMap(LABELS, ("harmless", "explicit", "harmless", "explicit", "suggestive"))


def default_network(package: bytes) -> MlffCnn:
    """MLFF-CNN with the package's backbone and classifier, and an untrained fusion head."""
    network = MlffCnn(MobileNetV2(), MobileNetV2.level_channels, len(LABEL_MAP.labels))
    head = {key: value for key, value in network.state_dict().items() if key.startswith("fusion.")}
    pretrained = {key: torch.tensor(value) for key, value in pretrained_tensors(package).items()}
    network.load_state_dict(pretrained | head)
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
        origin=f"MobileNetV2Mid from {SPEC} (Infinite Red, Gant Laborde); fusion head untrained",
        licence=LICENCE,
        base=PRETRAINED,
        takes_second_opinion=True,
    )
