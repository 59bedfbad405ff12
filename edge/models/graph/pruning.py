"""Cutting an ONNX graph down to what some outputs need."""

from collections.abc import Sequence

import onnx

from edge.models.description import OUTPUTS

LEVELS = OUTPUTS[1]


def needed(nodes: Sequence[onnx.NodeProto], outputs: Sequence[str]) -> list[onnx.NodeProto]:
    """The nodes, in order, that the outputs depend on."""
    wanted = set(outputs)
    kept = []
    for node in reversed(nodes):
        if wanted.intersection(node.output):
            kept.append(node)
            wanted.update(node.input)
    return kept[::-1]


def first_levels(content: bytes, count: int, total: int) -> bytes:
    """A model with one output, which begins with the first `count` of its `total` levels."""
    model = onnx.load_from_string(content)
    for node in model.graph.node:
        # A graph that joins its levels in some other way keeps them all, and is only slower.
        if LEVELS in node.output and node.op_type == "Concat" and len(node.input) == total:
            del node.input[count:]
    nodes = needed(model.graph.node, [LEVELS])
    used = {name for node in nodes for name in node.input}
    constants = [tensor for tensor in model.graph.initializer if tensor.name in used]
    output = onnx.helper.make_tensor_value_info(LEVELS, onnx.TensorProto.FLOAT, None)
    graph = onnx.helper.make_graph(nodes, model.graph.name, model.graph.input, [output], constants)
    model.graph.CopyFrom(graph)
    return bytes(model.SerializeToString())
