"""All that is needed to build a run's network again, as data."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from torch import nn

from edge.errors import EdgeVeilError
from edge.models import MIN_SIDE, Description
from edge.models.default import LICENCE, PRETRAINED, SPEC, THRESHOLDS, cached_package, read_package
from export.data.label_map import LabelMap
from export.network import alexnet, default
from export.network.heads import RegroupedClassifier
from export.network.mlff import MlffCnn
from export.network.mobilenet import MobileNetV2
from export.train.mlff.recipes import RECIPES, RecipeName

DEFAULT, LEVELS, SIZE = "default", (2, 3, 4, 5), 224
_ALEXNETS = {"alexnet": 1, "alexnet-slim": 4}
_LARGEST = 1024
# On a CPU, larger batches fall out of the caches and are up to three times as slow.
_CPU_PIXELS = 4 * 224 * 224


@dataclass(frozen=True)
class ModelConfig:
    backbone: str
    pretrained: bool
    timm: dict[str, Any] | None
    levels: tuple[int, ...]
    hidden: int
    depth: int
    size: int
    keeps_aspect: bool
    label_map: LabelMap

    @classmethod
    def from_record(cls, fields: dict[str, Any]) -> "ModelConfig":
        label_map = LabelMap(*(tuple(fields["label_map"][key]) for key in ("labels", "roles")))
        return replace(cls(**fields), levels=tuple(fields["levels"]), label_map=label_map)

    def build(self) -> MlffCnn:
        """With random weights. It downloads nothing."""
        backbone: Any
        if self.timm:
            from export.network.timm_backbone import TimmBackbone  # timm is slow to import.

            backbone = TimmBackbone(self.timm)
        elif self.backbone == DEFAULT:
            backbone = MobileNetV2()
        else:
            backbone = alexnet.AlexNet(_ALEXNETS[self.backbone])
        channels, classes = backbone.level_channels, len(self.label_map.labels)
        shortcut = self.backbone == DEFAULT
        network = MlffCnn(
            backbone, channels, classes, self.levels, self.hidden, self.depth, shortcut
        )
        if network.classifier is not None:
            pretrained = nn.Linear(channels[-1], len(default.LABEL_MAP.labels))
            network.classifier = RegroupedClassifier(pretrained, _shares(self.label_map))
        return network

    def start(self, weights: Path | None = None) -> MlffCnn:
        """With the weights that training starts from: pretrained features, but not scores."""
        network = self.build()
        if self.timm and self.pretrained:
            from export.network.timm_files import load_weights

            load_weights(network.backbone.get_submodule("model"), self.backbone)
        elif self.pretrained:
            source = default.default_network(read_package(weights) if weights else cached_package())
            network.backbone = source.backbone
            for parameter in network.classifier.parameters() if network.classifier else ():
                nn.init.zeros_(parameter)
        return network

    @property
    def cpu_rows(self) -> int:
        """How many pictures a CPU should run at once. AlexNet's maps are small."""
        return 64 if self.backbone in _ALEXNETS else max(1, _CPU_PIXELS // self.size**2)

    def describe(
        self, network: MlffCnn, name: str, origin: str, licence: str, head_only: bool = False
    ) -> Description:
        """Its thresholds are still to be calibrated."""
        shape = (self.backbone, self.levels, self.size, self.keeps_aspect)
        has_default_levels = head_only and shape == (DEFAULT, LEVELS, SIZE, False)
        start, terms = "scratch", []
        if self.timm and self.pretrained:
            from export.network import timm_files

            start = timm_files.title(self.backbone)
            terms = [f"{start}: {timm_files.licence(self.timm)}"]
        elif self.pretrained:
            start, terms = f"MobileNetV2Mid of {SPEC}", [f"{SPEC}: {LICENCE}"]
        return Description(
            name=name,
            precision="fp32",
            labels=self.label_map.labels,
            explicit_labels=self.label_map.named("explicit"),
            suggestive_labels=self.label_map.named("suggestive"),
            height=self.size,
            width=self.size,
            resize="aspect-bilinear" if self.keeps_aspect else "squash-bilinear",
            levels=network.levels,
            thresholds=THRESHOLDS,
            origin="; ".join(filter(None, [origin, f"trained with edge-train from {start}"])),
            licence="; ".join(filter(None, [licence, *terms])),
            base=PRETRAINED if has_default_levels else None,
        )


def choose_config(
    label_map: LabelMap,
    backbone: str = DEFAULT,
    recipe: RecipeName = "fast",
    levels: tuple[int, ...] = LEVELS,
    size: int | None = None,
    keeps_aspect: bool = False,
    from_scratch: bool = False,
) -> ModelConfig:
    pretrained, config = not from_scratch and backbone not in _ALEXNETS, None
    if backbone == DEFAULT and from_scratch:
        raise EdgeVeilError(
            "the default backbone has no batch norm, and cannot learn from scratch; "
            "its nearest is --backbone mobilenetv2_140"
        )
    wanted = RECIPES[recipe]
    own = wanted.size or (227 if backbone in _ALEXNETS else SIZE)
    if backbone not in (DEFAULT, *_ALEXNETS):
        from export.network import timm_backbone, timm_files

        config = timm_files.read_config(backbone, pretrained)
        height, width = timm_backbone.own_size(config)
        fixed = timm_backbone.has_fixed_size(config)
        if fixed and (keeps_aspect or size not in (None, height) or height != width):
            raise EdgeVeilError(f"{backbone} takes {height} x {width} pictures only")
        own = height if fixed else wanted.size or height
    if not MIN_SIDE <= (size := own if size is None else size) <= _LARGEST:
        raise EdgeVeilError(f"--size must be from {MIN_SIDE} to {_LARGEST}, not {size}")
    hidden, depth = wanted.hidden or alexnet.HIDDEN // _ALEXNETS.get(backbone, 1), wanted.depth
    return ModelConfig(
        backbone, pretrained, config, levels, hidden, depth, size, keeps_aspect, label_map
    )


def _shares(label_map: LabelMap) -> torch.Tensor:
    """Maps each default class to the class of that name, or else to all classes of its role."""
    shares = torch.zeros(len(label_map.labels), len(default.LABEL_MAP.labels))
    for old, (name, role) in enumerate(
        zip(default.LABEL_MAP.labels, default.LABEL_MAP.roles, strict=True)
    ):
        # The suggestive class holds nude photos, so it must not go to a harmless one.
        targets = label_map.named(role) or label_map.named("explicit")
        new = [label for label in targets if label not in default.LABEL_MAP.labels]
        # A class with a new name needs a share too, or it could never be the answer.
        for label in [name, *new] if name in targets else targets:
            shares[label_map.labels.index(label), old] = 1
    shares[shares.sum(dim=1) == 0] = 1  # It has a default class's name, but another role.
    return shares / shares.sum(dim=0)
