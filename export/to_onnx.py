"""From the PyTorch network to an ONNX graph with dynamic batch, height and width."""

import copy

import onnx
import torch
from torch import Tensor, nn

from edge.errors import ModelError, one_line
from edge.models import INPUT, METADATA_KEY, MIN_SIDE, OUTPUTS, Description

_OPSET = 18


class _WithSoftmax(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        logits, levels = self.network(pixels)
        return logits.softmax(dim=1), levels


def to_onnx(network: nn.Module, description: Description) -> onnx.ModelProto:
    """The float graph of a network with `MlffCnn`'s input and outputs.

    Its initialisers are named as in the network's state dict.
    """
    network = copy.deepcopy(network).to(memory_format=torch.contiguous_format)
    sizes = {
        0: torch.export.Dim("batch"),
        1: torch.export.Dim("height", min=MIN_SIDE),
        2: torch.export.Dim("width", min=MIN_SIDE),
    }
    try:
        program = torch.onnx.export(
            _WithSoftmax(network).eval(),
            (torch.zeros(2, 224, 256, 3, dtype=torch.uint8),),
            input_names=[INPUT],
            output_names=list(OUTPUTS),
            dynamic_shapes=(sizes,),
            opset_version=_OPSET,
            verbose=False,
        )
    except torch.onnx.OnnxExporterError as error:
        cause = one_line(error.__cause__ or error)[:300]
        raise ModelError(f"PyTorch cannot export this network to ONNX ({cause})") from error
    assert program is not None
    for name, value in list(program.model.graph.initializers.items()):
        value.name = name.removeprefix("network.")
    model: onnx.ModelProto = program.model_proto
    _drop_exporter_notes(model.graph)
    onnx.helper.set_model_props(model, {METADATA_KEY: description.to_json()})
    return model


def _drop_exporter_notes(graph: onnx.GraphProto) -> None:
    """The exporter records stack traces, and with them the paths of the machine it ran on."""
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
