"""The default second opinion: the package's InceptionV3, from Keras layers to an ONNX graph."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from edge.models.default.facts import INCEPTION
from edge.models.default.tfjs import TfjsModel, read_model
from edge.models.description import BINS, INPUT, METADATA_KEY, OUTPUTS

_OPSET, _IR_VERSION = 18, 10

Layer = dict[str, Any]


def inception_graph(package: bytes) -> onnx.ModelProto:
    """In float, with each batch norm folded into its convolution."""
    writer = _Writer(read_model(package, "inception_v3"))
    pixels = helper.make_tensor_value_info(
        INPUT, TensorProto.UINT8, ["batch", "height", "width", 3]
    )
    widths = (len(INCEPTION.labels), BINS * INCEPTION.levels[0].channels)
    outputs = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", width])
        for name, width in zip(OUTPUTS, widths, strict=True)
    ]
    graph = helper.make_graph(writer.nodes, INCEPTION.name, [pixels], outputs, writer.constants)
    opsets = [helper.make_opsetid("", _OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    helper.set_model_props(model, {METADATA_KEY: INCEPTION.to_json()})
    return model


class _Writer:
    def __init__(self, model: TfjsModel) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._tensors = model.tensors
        self._layers = {layer["name"]: layer for layer in model.keras_layers}
        self._results: dict[str, str] = {}
        for name, layer in self._layers.items():
            self._results[name] = self._write(layer, [self._results[n] for n in _inputs(layer)])

    def _write(self, layer: Layer, inputs: list[str]) -> str:
        name, config = layer["name"], layer["config"]
        match layer["class_name"]:
            case "InputLayer":
                return self._scaled_pixels()
            case "BatchNormalization":
                return self._convolution(self._layers[_inputs(layer)[0]], layer, inputs[0])
            case "Activation":
                return self._node("Relu", inputs, name)
            case "Concatenate":
                return self._node("Concat", inputs, name, axis=1)
            case "MaxPooling2D":
                return self._node("MaxPool", inputs, name, **_window(config, "pool_size"))
            case "AveragePooling2D" if config["padding"] == "valid":
                return self._pooled(inputs[0], config["pool_size"][0])
            case "Dense":
                weights = [self._constant(self._tensors[f"{name}/{n}"]) for n in ("kernel", "bias")]
                linear = self._node("Gemm", [*inputs, *weights], name)
                if config["activation"] == "softmax":
                    return self._node("Softmax", [linear], OUTPUTS[0])
                return self._node("Relu", [linear], f"{name}.relu")
        return inputs[0]  # Dropout, Flatten, and what is written with the batch norm after it.

    def _scaled_pixels(self) -> str:
        """From -1 to 1, as the quantiser expects. The first convolution makes up for that."""
        floats = self._node("Cast", [INPUT], "floats", to=TensorProto.FLOAT)
        planes = self._node("Transpose", [floats], "planes", perm=[0, 3, 1, 2])
        halves = self._node("Div", [planes, self._constant(127.5)], "halves")
        return self._node("Sub", [halves, self._constant(1)], "scaled")

    def _convolution(self, convolution: Layer, norm: Layer, source: str) -> str:
        beta, mean, variance = (
            self._tensors[f"{norm['name']}/{part}"]
            for part in ("beta", "moving_mean", "moving_variance")
        )
        gain = 1 / np.sqrt(variance + norm["config"]["epsilon"])
        weights = (self._tensors[f"{convolution['name']}/kernel"] * gain).transpose(3, 2, 0, 1)
        bias = beta - mean * gain
        if source == "scaled":  # It was trained on 0 to 1, and has no padding.
            weights, bias = weights / 2, bias + weights.sum(axis=(1, 2, 3)) / 2
        inputs = [source, self._constant(weights), self._constant(bias)]
        result = self._node("Conv", inputs, norm["name"], **_window(convolution["config"]))
        pool = self._layers[_inputs(convolution)[0]]
        if pool["class_name"] != "AveragePooling2D":
            return result
        # A mean commutes with the 1 x 1 convolution after it, whose result has fewer channels.
        window = _window(pool["config"], "pool_size")
        return self._node("AveragePool", [result], pool["name"], **window)

    def _pooled(self, top: str, side: int) -> str:
        """The global mean. With the quadrants' it also makes the levels that every model gives."""
        mean = self._node("Flatten", [self._node("GlobalAveragePool", [top], "means")], "mean")
        half = [side // 2] * 2
        # A copy, so that the quantiser does not take this pooling for a step of the backbone.
        floats = self._node("Identity", [top], "top")
        maps = self._node("AveragePool", [floats], "quadrants", kernel_shape=half, strides=half)
        rows = self._node("Transpose", [maps], "quadrants.rows", perm=[0, 2, 3, 1])
        self._node("Concat", [mean, self._node("Flatten", [rows], "bins")], OUTPUTS[1], axis=1)
        return mean

    def _node(self, kind: str, inputs: list[str], name: str, **attributes: Any) -> str:  # noqa: ANN401
        self.nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def _constant(self, value: ArrayLike) -> str:
        name = f"constant.{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, np.float32), name))
        return name


def _inputs(layer: Layer) -> list[str]:
    return [source[0] for node in layer["inbound_nodes"] for source in node]


def _window(config: dict[str, Any], key: str = "kernel_size") -> dict[str, list[int]]:
    """Every padded layer has a stride of 1, so the padding is the same on both sides."""
    pads = [side // 2 * (config["padding"] == "same") for side in config[key]]
    return {"kernel_shape": config[key], "strides": config["strides"], "pads": pads * 2}
