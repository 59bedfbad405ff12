"""Rewriting a float graph with the symmetric INT8 Q/DQ pairs from which TensorRT makes INT8 layers.

Only what a convolution reads is quantised, so that TensorRT can fuse each convolution with its
ReLU6 or residual sum. The first convolution, the pooling and the heads stay in float.
"""

from collections import defaultdict

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import helper

from edge.models.graph import rewritten
from edge.models.int8 import (
    MAX_PAIR_SUM,
    BackboneWriter,
    Calibration,
    after_relu6,
    backbone_steps,
    pair_sums,
    round_weights,
    rounding_shift,
)

# Symmetric codes would leave a ReLU6 only seven bits, which fails the fidelity gate. So where it
# can, a convolution subtracts the centre of that range, the codes' limits of -128 and 127 do the
# ReLU6's work, and the next convolution's bias adds the centre back.
_CENTRED_STEP = 6 / 255
_CENTRE = 128 * _CENTRED_STEP


def to_symmetric_int8(model: onnx.ModelProto, calibration: Calibration) -> onnx.ModelProto:
    backbone = _QuantisedBackbone(model.graph, calibration)
    return rewritten(model, "int8", backbone.nodes, backbone.constants)


class _QuantisedBackbone(BackboneWriter):
    def __init__(self, graph: onnx.GraphProto, calibration: Calibration) -> None:
        super().__init__(graph, calibration)
        self._readers = defaultdict(list)
        for node in graph.node:
            for name in node.input:
                self._readers[name].append(node)

        steps = backbone_steps(graph)
        self._bounded = after_relu6(graph)
        self._results = {node.output[0]: result for node, result in steps}
        self._quantised = {node.input[0] for node, _ in steps[1:] if node.op_type == "Conv"}
        self._centred = {result for node, result in steps if self._can_centre(node, result)}
        for node in graph.node:
            self._add(node)

    def _can_centre(self, node: onnx.NodeProto, result: str) -> bool:
        """Only 1 x 1 convolutions can add the centre back: a larger one's padding would lack it."""
        return (
            node.op_type == "Conv"
            and result in self._bounded
            and all(
                reader.op_type == "Conv" and self._floats[reader.input[1]].dims[2:] == [1, 1]
                for reader in self._readers[result]
            )
        )

    def _add(self, original: onnx.NodeProto) -> None:
        result = original.output[0]
        if result in self._centred:
            self._round_trip(original.input[0], result, _CENTRED_STEP)
            return
        node = onnx.NodeProto()
        node.CopyFrom(original)
        if node.op_type == "Conv":
            self._round_convolution(node)
        self.nodes.append(node)
        if result in self._quantised:
            low, high = self._calibration.ranges[result]
            node.output[0] = f"{result}.exact"
            self._round_trip(f"{result}.exact", result, max(-low, high) / 127 or 1.0)

    def _round_convolution(self, node: onnx.NodeProto) -> None:
        source, result = node.input[0], self._results[node.output[0]]
        weights, bias = self._weights_and_bias(node)
        if source in self._quantised:
            codes, steps = round_weights(weights)
            rounded = codes * steps[:, None, None, None]
            bias -= rounding_shift(rounded - weights, self._calibration.means[source])
            if source in self._centred:
                bias += _CENTRE * rounded.sum(axis=(1, 2, 3))
            # Float weights before a Q/DQ pair are the form that every TensorRT version takes.
            node.input[1] = f"{result}.weights"
            self._round_trip(self._constant(rounded), node.input[1], steps / _room(codes))
        node.input[2] = self._constant(bias - _CENTRE if result in self._centred else bias)

    def _round_trip(self, source: str, result: str, steps: ArrayLike) -> None:
        """With one step for a tensor, or one for each of a convolution's output channels."""
        grid = [self._constant(steps), self._constant(np.zeros_like(steps), np.int8)]
        axis = 0 if np.ndim(steps) else None
        self.nodes += [
            helper.make_node("QuantizeLinear", [source, *grid], [f"{result}.codes"], axis=axis),
            helper.make_node("DequantizeLinear", [f"{result}.codes", *grid], [result], axis=axis),
        ]


def _room(codes: NDArray[np.int8]) -> NDArray[np.float64]:
    """How many times each channel's step can be divided, which leaves its weights as they are.

    A runtime may round the bias to that step times the input's. If it is coarse, scores drift.
    """
    wide = codes.astype(np.float64)
    room = 127 // np.maximum(np.abs(wide).max(axis=(1, 2, 3)), 1)
    if codes.shape[1] > 1:  # The file also runs on CPUs, to be checked.
        room = np.minimum(room, MAX_PAIR_SUM // np.maximum(np.abs(pair_sums(wide)).max(axis=1), 1))
    return np.where(room > 1, room, 1.0)
