"""Rewriting a float MLFF-CNN graph so that its backbone runs on integers from the pixels on.

Activations are uint8 and weights int8, which is what ONNX Runtime's fastest kernels take. The
pooling and the heads stay in float.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper

from edge.models.description import INPUT
from edge.models.graph.rewriting import rewritten
from edge.models.int8.calibration import Calibration
from edge.models.int8.rounding import round_weights, rounding_shift
from edge.models.int8.writer import BackboneWriter

_CONTRIB = "com.microsoft"
# These move codes without arithmetic, so their inputs and their result must have one range.
_MOVING = ("Concat", "MaxPool")
_BETWEEN = ("Add", "AveragePool", *_MOVING)


class _Coded(NamedTuple):
    """A uint8 tensor that stands for `(code - zero) * step + remainder`."""

    name: str
    step: float
    zero: int
    remainder: float = 0.0


def backbone_steps(graph: onnx.GraphProto) -> list[tuple[onnx.NodeProto, str]]:
    """Each convolution, and each sum, pool or join of steps, with its result after any ReLU."""
    activated = {n.input[0]: n.output[0] for n in graph.node if n.op_type in ("Clip", "Relu")}
    steps: dict[str, onnx.NodeProto] = {}
    for node in graph.node:
        if node.op_type == "Conv" or (node.op_type in _BETWEEN and set(node.input) <= set(steps)):
            steps[activated.get(node.output[0], node.output[0])] = node
    return [(node, result) for result, node in steps.items()]


def after_relu6(graph: onnx.GraphProto) -> set[str]:
    return {node.output[0] for node in graph.node if node.op_type == "Clip"}


def quantise(
    model: onnx.ModelProto, calibration: Calibration, keep: Sequence[str] = ()
) -> onnx.ModelProto:
    """The INT8 form of a graph from `export.to_onnx`. It also takes RGBX pixels.

    The backbone tensors named in `keep` stay available in float, to be measured.
    """
    backbone = _IntegerBackbone(model.graph, calibration)
    rest = [node for node in model.graph.node if node.output[0] not in backbone.coded]
    result = rewritten(model, "int8", [*backbone.nodes, *rest], backbone.constants, keep)
    result.opset_import.append(helper.make_opsetid(_CONTRIB, 1))
    result.graph.input[0].type.tensor_type.shape.dim[3].dim_param = "channels"
    return result


def _shared_ranges(
    steps: list[tuple[onnx.NodeProto, str]], calibration: Calibration
) -> dict[str, tuple[float, float]]:
    groups = {result: {result} for _, result in steps}
    for node, result in steps:
        if node.op_type in _MOVING:
            joined = groups[result].union(*(groups[name] for name in node.input))
            groups |= dict.fromkeys(joined, joined)
    ends = {
        name: [end for n in group for end in calibration.ranges[n]]
        for name, group in groups.items()
    }
    return {name: (min(values), max(values)) for name, values in ends.items()}


class _IntegerBackbone(BackboneWriter):
    """Integer nodes for the backbone, each followed by its result in float under the old name."""

    def __init__(self, graph: onnx.GraphProto, calibration: Calibration) -> None:
        super().__init__(graph, calibration)

        steps = backbone_steps(graph)
        self._pixels = self._four_channel_pixels()
        self.coded = {steps[0][0].input[0]: self._pixels}
        ranges = _shared_ranges(steps, calibration)
        for node, result in steps:
            low, high = ranges[result]
            step = (high - low) / 255
            # The range is the activation's own, so saturating the codes applies a ReLU or ReLU6.
            coded = self.coded[result] = _Coded(f"{result}.codes", step, round(-low / step))
            if node.op_type == "Conv":
                self.nodes.append(self._convolution(node, coded, calibration.offsets[result]))
            else:
                self.nodes.append(self._between(node, coded))
            self.nodes.append(helper.make_node("DequantizeLinear", self._operand(coded), [result]))

    def _four_channel_pixels(self) -> _Coded:
        """ONNX Runtime's fast convolution needs a multiple of four channels, and its Pad is slow.

        So the graph takes RGB or RGBX, and pads only when it must.
        """
        rgbx = self._constant([0, 0, 0, 0, 0, 0, 0, 4], np.int64)
        last = self._constant([0, 0, 0, 0, 0, 0, 0, 1], np.int64)
        self.nodes += [
            helper.make_node("Shape", [INPUT], ["pixels.channels"], start=3),
            helper.make_node("Mul", ["pixels.channels", last], ["pixels.given"]),
            helper.make_node("Sub", [rgbx, "pixels.given"], ["pixels.missing"]),
            helper.make_node("Pad", [INPUT, "pixels.missing"], ["pixels.rgbx"]),
            helper.make_node("Transpose", ["pixels.rgbx"], ["pixels.nchw"], perm=[0, 3, 1, 2]),
        ]
        # The pixels are the first convolution's codes as they are: p / 127.5 - 1, exactly.
        return _Coded("pixels.nchw", 1 / 127.5, 128, remainder=0.5 / 127.5)

    def _convolution(
        self, node: onnx.NodeProto, result: _Coded, offset: NDArray[np.float32]
    ) -> onnx.NodeProto:
        source = self.coded[node.input[0]]
        weights, bias = self._weights_and_bias(node)
        means = self._calibration.means[node.input[0]]
        if source is self._pixels:
            weights = np.pad(weights, ((0, 0), (0, 1), (0, 0), (0, 0)))
            means = np.pad(means, (0, 1))
        codes, steps = round_weights(weights)
        bias -= rounding_shift(codes * steps[:, None, None, None] - weights, means)
        bias += offset + source.remainder * weights.sum(axis=(1, 2, 3))
        inputs = [
            *self._operand(source),
            self._constant(codes, np.int8),
            self._constant(steps, np.float32),
            self._constant(np.zeros(len(steps)), np.int8),
            *self._operand(result)[1:],
            self._constant(np.rint(bias / (steps * source.step)), np.int32),
        ]
        convolution = helper.make_node("QLinearConv", inputs, [result.name], name=node.input[1])
        convolution.attribute.extend(node.attribute)
        return convolution

    def _between(self, node: onnx.NodeProto, result: _Coded) -> onnx.NodeProto:
        terms = [self.coded[name] for name in node.input]
        if node.op_type in _MOVING:
            twin = helper.make_node(node.op_type, [term.name for term in terms], [result.name])
        else:
            inputs = [name for term in terms for name in self._operand(term)]
            inputs += self._operand(result)[1:]
            twin = helper.make_node(
                f"QLinear{node.op_type}", inputs, [result.name], domain=_CONTRIB
            )
        twin.attribute.extend(node.attribute)
        return twin

    def _operand(self, coded: _Coded) -> list[str]:
        step, zero = self._constant(coded.step, np.float32), self._constant(coded.zero, np.uint8)
        return [coded.name, step, zero]
