"""The float ONNX graph of what `edge-export onnx` is given: a checkpoint, or a timm classifier."""

from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import torch

from edge.backends import OnnxRuntimeBackend
from edge.errors import ModelError
from edge.models import METADATA_KEY, Description
from edge.models.default import THRESHOLDS
from edge.terminal import say
from export.data.label_map import Chosen, choose_label_map
from export.to_onnx import to_onnx
from export.train.mlff.checkpoint import FILE_NAME, Checkpoint
from export.train.mlff.model_config import ModelConfig
from export.train.mlff.teaching.models import from_checkpoint
from export.verify.agreement import pattern

_TOLERANCE = 1e-3


def import_model(name: str, chosen: Chosen) -> onnx.ModelProto:
    file = Path(name) if Path(name).is_file() else Path(name, FILE_NAME)
    if not file.is_file():
        return _from_timm(name, chosen)
    if any(chosen.values()):
        raise ModelError(
            "a checkpoint's classes have their roles, and its thresholds depend on them"
        )
    checkpoint = Checkpoint.from_bytes(file.read_bytes(), file)
    if (described := checkpoint.record["description"]) is None:
        raise ModelError(f"{file} has not finished an epoch of stage two; resume its run first")
    description = Description.from_metadata({METADATA_KEY: described})
    if checkpoint.is_correction:
        return to_onnx(from_checkpoint(checkpoint), description)
    network = ModelConfig.from_record(checkpoint.record["model_config"]).build()
    network.load_state_dict(checkpoint.parts["best"])
    return to_onnx(network, description)


def _from_timm(name: str, chosen: Chosen) -> onnx.ModelProto:
    from export.network import timm_files  # timm is slow to import.
    from export.network.timm_backbone import TimmClassifier, own_size

    config = timm_files.read_config(name)
    network = TimmClassifier(config).eval()
    theirs = network.backbone.model
    label_map = choose_label_map(
        _distinct(timm_files.class_names(config, theirs.num_classes)), chosen
    )
    timm_files.load_weights(theirs, name)
    size, title = own_size(config), timm_files.title(name)
    description = Description(
        name=title,
        precision="fp32",
        labels=label_map.labels,
        explicit_labels=label_map.named("explicit"),
        suggestive_labels=label_map.named("suggestive"),
        height=size.height,
        width=size.width,
        resize="squash-bilinear",
        levels=network.levels,
        thresholds=THRESHOLDS,
        origin=f"the timm model {title} ({config['architecture']}); thresholds not calibrated",
        licence=timm_files.licence(config),
    )
    say(f"Classes: {label_map}")
    model = to_onnx(network, description)

    pixels = pattern(0, size)[None]
    with torch.no_grad():
        expected = network.plain_logits(torch.from_numpy(pixels)).softmax(dim=1).numpy()
    found = OnnxRuntimeBackend(model.SerializeToString(), 1).start(pixels)().probabilities
    if not np.allclose(found, expected, atol=_TOLERANCE):
        raise ModelError(f"the ONNX graph of {name} does not give timm's own scores")
    say(
        "Its thresholds are not calibrated: measure them with `edge-train evaluate`. "
        "It has no covert score until you train one with it, or one with --no-cnn."
    )
    return model


def _distinct(names: list[str]) -> list[str]:
    counts = Counter(name.casefold() for name in names)
    return [f"{name} {i}" if counts[name.casefold()] > 1 else name for i, name in enumerate(names)]
