"""From the package to the default models' ONNX files, in "fp32" or "int8"."""

from pathlib import Path

import onnx

from edge.models.default.inception import inception_graph
from edge.models.default.shipped import CALIBRATION, GRAPH, INCEPTION_CALIBRATION
from edge.models.default.weights import head_tensors, pretrained_tensors
from edge.models.int8.calibration import Calibration
from edge.models.int8.graph import quantise


def assemble_default(package: bytes, precision: str) -> bytes:
    """The pretrained tensors and the head's go into the shipped graph."""
    model = onnx.load(GRAPH)
    slots = {tensor.name: tensor for tensor in model.graph.initializer}
    for name, values in (pretrained_tensors(package) | head_tensors()).items():
        slots[name].CopyFrom(onnx.numpy_helper.from_array(values, name))
    return _file(model, precision, CALIBRATION)


def assemble_inception(package: bytes, precision: str) -> bytes:
    return _file(inception_graph(package), precision, INCEPTION_CALIBRATION)


def _file(model: onnx.ModelProto, precision: str, calibration: Path) -> bytes:
    if precision == "int8":
        model = quantise(model, Calibration.load(calibration))
    return bytes(model.SerializeToString())
