"""INT8 for the CPU, of any model."""

import logging
import tempfile
from pathlib import Path

import onnx

from edge.backends import import_runtime
from edge.models import INPUT
from edge.models.graph import rewritten
from edge.models.int8 import backbone_steps, quantise
from export.quantise.calibration import Pictures, calibrate

_BETWEEN_CONVOLUTIONS = ("Add", "Clip", "MaxPool", "Relu")


def to_cpu_int8(model: onnx.ModelProto, pictures: Pictures) -> onnx.ModelProto:
    """With the project's own quantiser where that fits, and else with ONNX Runtime's."""
    if _has_default_backbone(model.graph):
        return quantise(model, calibrate(model, pictures))
    return _stock(model, pictures)


def _has_default_backbone(graph: onnx.GraphProto) -> bool:
    """Convolutions, ReLU6 and sums alone, straight from pixels scaled to -1..1."""
    steps = backbone_steps(graph)
    known = {result for _, result in steps}
    known |= {node.output[0] for node in graph.node if node.op_type == "Sub"}
    convolutions = [node for node, _ in steps if node.op_type == "Conv"]
    return len(convolutions) > 1 and all(c.input[0] in known and c.input[2:] for c in convolutions)


def _stock(model: onnx.ModelProto, pictures: Pictures) -> onnx.ModelProto:
    import_runtime()
    from onnxruntime import quantization

    chosen: dict[str, str] = {}
    constants = {tensor.name for tensor in model.graph.initializer}
    for node in model.graph.node:
        follows = node.input[:1] and all(n in chosen or n in constants for n in node.input)
        if node.op_type == "Conv" or (follows and node.op_type in _BETWEEN_CONVOLUTIONS):
            chosen[node.output[0]] = node.name
    feeds = ({INPUT: picture[None]} for picture in pictures)

    class Reader(quantization.CalibrationDataReader):  # type: ignore[misc]
        def get_next(self) -> object:
            return next(feeds, None)

    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(model, source)
        logging.disable(logging.WARNING)  # It warns of options that users cannot set.
        try:
            quantization.quantize_static(
                source,
                target,
                Reader(),
                quantization.QuantFormat.QOperator,
                per_channel=True,
                reduce_range=True,  # Otherwise CPUs without VNNI would saturate.
                activation_type=quantization.QuantType.QUInt8,
                nodes_to_quantize=list(chosen.values()),
            )
        finally:
            logging.disable(logging.NOTSET)
        integer = onnx.load(target)
    new = [tensor for tensor in integer.graph.initializer if tensor.name not in constants]
    result = rewritten(model, "int8", integer.graph.node, new)
    result.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    return result
