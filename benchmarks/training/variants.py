"""The networks and strategies that the paper compares, at a size that a CPU can train."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from edge.models.description import Size
from export.data.label_map import LabelMap
from export.data.labelled import TEST, TRAIN, Labelled
from export.network.heads import FusionHead
from export.network.mlff import MlffCnn
from export.train.mlff.dataset import prepare
from export.train.mlff.distributed import ProcessGroup
from export.train.mlff.loaders import PictureLoader
from export.train.mlff.model_config import ModelConfig, choose_config
from export.train.mlff.objective import Classification
from export.train.mlff.recipes import choose_recipe
from export.train.mlff.trainer import Trainer

LABEL_MAP = LabelMap(("no person", "person"), ("harmless", "explicit"))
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

    def __init__(self, model_config: ModelConfig) -> None:
        network, classes = model_config.build(), len(model_config.label_map.labels)
        channels = [network.levels[-1].channels] * 5
        super().__init__(network.backbone, channels, classes, (5,), shortcut=False)
        features = self.fuse(
            self.backbone(torch.zeros(1, 3, *Size(model_config.size, model_config.size)))
        )
        self.fusion = FusionHead(
            features.shape[1], [model_config.hidden] * model_config.depth, classes
        )

    def fuse(self, maps: Sequence[Tensor]) -> Tensor:
        return functional.max_pool2d(maps[-1], 3, 2).flatten(1)


def build(variant: Variant, backbone: str, size: int) -> tuple[MlffCnn, ModelConfig]:
    model_config = choose_config(LABEL_MAP, backbone, "paper", variant.levels, size)
    return PlainAlexNet(model_config) if variant.plain else model_config.build(), model_config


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
    processes = ProcessGroup(torch.device("cpu"))
    data = prepare(pictures, LABEL_MAP, seed, processes)
    network, model_config = build(variant, "alexnet-slim", SIDE)
    network.to(memory_format=torch.channels_last)
    first = epochs // 2 if variant.two_stages else 0
    recipe = replace(
        choose_recipe("paper", pretrained=False, head_only=False),
        epochs=(first, epochs - first),
        batch=BATCH,
        hard_negatives=variant.hard_negatives,
    )
    description = model_config.describe(network, "", "", "")
    loader = PictureLoader(data, network, description, recipe, processes, model_config.cpu_rows)
    objective = Classification(data, recipe.label_smoothing)
    trainer = Trainer(network, False, objective, loader, recipe, seed, processes)
    deque(trainer.run(), maxlen=0)
    test = data.of(TEST)
    return {
        "scores": trainer.probabilities(test, "Testing")[:, 1].tolist(),
        "labels": (data.classes[test] == 1).tolist(),
        "history": [epoch._asdict() for epoch in trainer.position.history],
        "negatives": int((data.classes[data.of(TRAIN)] == 0).sum()),
        "cpu_seconds": time.process_time() - start,
    }
