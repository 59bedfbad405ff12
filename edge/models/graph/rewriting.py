"""Making a float model's counterpart in another precision from its new nodes."""

import dataclasses
from collections.abc import Sequence

import onnx
from onnx import helper

from edge.models.description import DIGEST_KEY, METADATA_KEY, OUTPUTS, Description
from edge.models.graph.digest import weights_digest
from edge.models.graph.pruning import needed


def description_of(model: onnx.ModelProto) -> Description:
    return Description.from_metadata({entry.key: entry.value for entry in model.metadata_props})


def rewritten(
    model: onnx.ModelProto,
    precision: str,
    nodes: Sequence[onnx.NodeProto],
    constants: Sequence[onnx.TensorProto],
    keep: Sequence[str] = (),
) -> onnx.ModelProto:
    """Nodes and constants that neither the outputs nor the tensors in `keep` need are left out."""
    nodes = needed(nodes, [*OUTPUTS, *keep])
    used = {name for node in nodes for name in node.input}
    constants = [tensor for tensor in (*model.graph.initializer, *constants) if tensor.name in used]
    graph = model.graph
    result = helper.make_model(
        helper.make_graph(nodes, graph.name, graph.input, graph.output, constants),
        opset_imports=model.opset_import,
        ir_version=model.ir_version,
    )
    description = dataclasses.replace(description_of(model), precision=precision)
    metadata = {METADATA_KEY: description.to_json(), DIGEST_KEY: weights_digest(model)}
    helper.set_model_props(result, metadata)
    return result
