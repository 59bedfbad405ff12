"""The networks and strategies that the paper compares, at a size that a CPU can train."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from edge.description import Size
from export.data.labelled import TEST, TRAIN, Labelled
from export.data.roles import Roles
from export.network.heads import FusionHead
from export.network.mlff import MlffCnn
from export.training.dataset import prepare
from export.training.design import Design, choose_design
from export.training.feeds import PictureFeed
from export.training.recipes import choose_recipe
from export.training.team import Team
from export.training.trainer import Trainer

ROLES = Roles(("no person", "person"), ("harmless", "explicit"))
SIDE, STORED_SIDE, BATCH = 115, 130, 64


class Variant(NamedTuple):
    levels: tuple[int, ...] = (2, 3, 4, 5)
    two_stages: bool = True
    hard_negatives: bool = True
    plain: bool = False


BASE = "MLFF-CNN-2345"
VARIANTS = {
    "MLFF-CNN-5": Variant((5,)),
    "MLFF-CNN-45": Variant((4, 5)),
    "MLFF-CNN-345": Variant((3, 4, 5)),
    BASE: Variant(),
    "MLFF-CNN-All": Variant((1, 2, 3, 4, 5)),
    "AlexNet": Variant((5,), two_stages=False, hard_negatives=False, plain=True),
    "2345, one stage": Variant(two_stages=False),
    "2345, no hard negatives": Variant(hard_negatives=False),
}


class PlainAlexNet(MlffCnn):
    """Its last map is max-pooled and flattened, so it takes one size only."""

    def __init__(self, design: Design) -> None:
        network, classes = design.build(), len(design.roles.labels)
        channels = [network.levels[-1].channels] * 5
        super().__init__(network.backbone, channels, classes, (5,), shortcut=False)
        features = self.fuse(self.backbone(torch.zeros(1, 3, *Size(design.size, design.size))))
        self.fusion = FusionHead(features.shape[1], [design.hidden] * design.depth, classes)

    def fuse(self, maps: Sequence[Tensor]) -> Tensor:
        return functional.max_pool2d(maps[-1], 3, 2).flatten(1)


def build(variant: Variant, backbone: str, size: int) -> tuple[MlffCnn, Design]:
    design = choose_design(ROLES, backbone, "paper", variant.levels, size)
    return PlainAlexNet(design) if variant.plain else design.build(), design


def parameters(variant: Variant, backbone: str, size: int) -> int:
    with torch.device("meta"):
        return sum(tensor.numel() for tensor in build(variant, backbone, size)[0].parameters())


def train_and_test(
    pictures: Sequence[Labelled], variant: Variant, seed: int, epochs: int
) -> dict[str, Any]:
    """Trains on one core. One stage gets as many epochs as the two have together."""
    start = time.process_time()
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    team = Team(torch.device("cpu"))
    data = prepare(pictures, ROLES, seed, team)
    network, design = build(variant, "alexnet-slim", SIDE)
    network.to(memory_format=torch.channels_last)
    first = epochs // 2 if variant.two_stages else 0
    recipe = replace(
        choose_recipe("paper", pretrained=False, head_only=False),
        epochs=(first, epochs - first),
        batch=BATCH,
        hard_negatives=variant.hard_negatives,
    )
    description = design.describe(network, "", "", "")
    feed = PictureFeed(data, network, description, recipe.name, team, design.cpu_rows)
    trainer = Trainer(network, False, data, feed, recipe, seed, team)
    deque(trainer.run(), maxlen=0)
    test = data.of(TEST)
    return {
        "scores": trainer.probabilities(test, "Testing")[:, 1].tolist(),
        "labels": (data.classes[test] == 1).tolist(),
        "history": [epoch._asdict() for epoch in trainer.position.history],
        "negatives": int((data.classes[data.of(TRAIN)] == 0).sum()),
        "cpu_seconds": time.process_time() - start,
    }
