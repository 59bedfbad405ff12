"""Rewriting a float graph so that its backbone runs in FP16.

The pooling and the heads stay in FP32: they cost little, and a large map's count of cells
overflows FP16.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from edge.models.graph import rewritten

_BETWEEN_CONVOLUTIONS = ("Add", "AveragePool", "Clip", "Concat", "HardSwish", "MaxPool", "Relu")


def to_half(model: onnx.ModelProto) -> onnx.ModelProto:
    floats = {tensor.name: tensor for tensor in model.graph.initializer}
    halves: dict[str, str] = {}
    nodes: list[onnx.NodeProto] = []
    constants: list[TensorProto] = []

    def half(name: str) -> str:
        if name and name not in halves:
            halves[name] = f"{name}.half"
            if name in floats:
                with np.errstate(over="ignore"):  # An overflow fails the check against float.
                    values = numpy_helper.to_array(floats[name]).astype(np.float16)
                constants.append(numpy_helper.from_array(values, halves[name]))
            else:
                nodes.append(_cast(name, halves[name], TensorProto.FLOAT16))
        return halves.get(name, name)  # An optional input that is left out has no name.

    for node in model.graph.node:
        follows = node.op_type in _BETWEEN_CONVOLUTIONS and node.input[0] in halves
        if node.op_type != "Conv" and not follows:
            nodes.append(node)
            continue
        inputs, (result,) = [half(name) for name in node.input], node.output
        halves[result] = f"{result}.half"
        twin = helper.make_node(node.op_type, inputs, [halves[result]], node.name)
        twin.attribute.extend(node.attribute)
        nodes += [twin, _cast(halves[result], result, TensorProto.FLOAT)]
    return rewritten(model, "fp16", nodes, constants)


def _cast(source: str, result: str, to: int) -> onnx.NodeProto:
    return helper.make_node("Cast", [source], [result], to=to)
