"""A corrected default model as a description, a checkpoint and ONNX graphs."""

import copy
from dataclasses import replace

import onnx

from edge.models import Description
from export.network.correction import CorrectedCnn, Correction
from export.network.default import default_description, default_network
from export.train.mlff.checkpoint import Checkpoint


def describe_taught(network: CorrectedCnn, name: str, origin: str, licence: str) -> Description:
    default = default_description(network.default)
    return replace(
        default,
        name=name,
        origin="; ".join(filter(None, [origin, "corrected with edge-train", default.origin])),
        licence="; ".join(filter(None, [licence, default.licence])),
    )


def to_checkpoint(network: CorrectedCnn, description: Description) -> Checkpoint:
    """With the default's weights, since the correction was fitted to this release's scores."""
    parts = {name: part.state_dict() for name, part in network.named_children()}
    return Checkpoint({"description": description.to_json()}, parts)


def from_checkpoint(checkpoint: Checkpoint) -> CorrectedCnn:
    default = default_network(None)
    default.load_state_dict(checkpoint.parts["default"])
    return CorrectedCnn(default, Correction(**checkpoint.parts["correction"]))


def with_correction(model: onnx.ModelProto, correction: Correction) -> onnx.ModelProto:
    """A taught model with another correction, which is much quicker than exporting that."""
    model = copy.deepcopy(model)
    slots = {tensor.name: tensor for tensor in model.graph.initializer}
    for name, values in correction.state_dict(prefix="correction.").items():
        slots[name].CopyFrom(onnx.numpy_helper.from_array(values.numpy(), name))
    return model
