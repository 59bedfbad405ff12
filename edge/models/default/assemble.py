"""Putting the pretrained tensors into the shipped graph."""

import onnx

from edge.models.default.shipped import CALIBRATION, GRAPH
from edge.models.default.weights import pretrained_tensors
from edge.models.int8.calibration import Calibration
from edge.models.int8.graph import quantise


def assemble(package: bytes, precision: str) -> bytes:
    """The default model's ONNX file, in "fp32" or "int8"."""
    model = onnx.load(GRAPH)
    slots = {tensor.name: tensor for tensor in model.graph.initializer}
    for name, values in pretrained_tensors(package).items():
        slots[name].CopyFrom(onnx.numpy_helper.from_array(values, name))
    if precision == "int8":
        model = quantise(model, Calibration.load(CALIBRATION))
    return bytes(model.SerializeToString())
