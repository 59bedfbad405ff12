"""What both quantisers, the CPU's and TensorRT's, need as they write a new backbone."""

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import numpy_helper

from edge.models.int8.calibration import Calibration
from edge.models.int8.rounding import Floats


class BackboneWriter:
    def __init__(self, graph: onnx.GraphProto, calibration: Calibration) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._floats = {tensor.name: tensor for tensor in graph.initializer}
        self._calibration = calibration

    def _weights_and_bias(self, convolution: onnx.NodeProto) -> list[Floats]:
        """Copies, which may be changed in place."""
        tensors = (self._floats[name] for name in convolution.input[1:])
        return [numpy_helper.to_array(tensor).astype(np.float64) for tensor in tensors]

    def _constant(self, value: ArrayLike, dtype: DTypeLike = np.float32) -> str:
        name = f"int8.{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name
