"""TensorRT takes uint8 only into a cast, but PyTorch's exporter reads the input's shape first."""

import onnx

from edge.models import INPUT


def with_shapes_read_after_the_cast(model: onnx.ModelProto) -> onnx.ModelProto:
    readers = [node for node in model.graph.node if INPUT in node.input]
    cast = next((node for node in readers if node.op_type == "Cast"), None)
    if cast is None or len(readers) == 1:
        return model
    result = onnx.ModelProto()
    result.CopyFrom(model)
    del result.graph.node[:]
    result.graph.node.extend([cast, *(node for node in model.graph.node if node != cast)])
    for node in result.graph.node:
        if node.op_type == "Shape" and node.input[0] == INPUT:
            node.input[0] = cast.output[0]
    return result
