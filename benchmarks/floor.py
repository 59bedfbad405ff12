"""The least that a verdict could take on this CPU, and how far above that EdgeVeil is."""

import math
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

from benchmarks.contenders.worker import seconds
from edge import Classifier
from edge.backends.onnxruntime import open_session
from edge.models.default.cache import default_model
from edge.models.description import Size
from harness.measures import print_table

# Side, inputs and outputs of 1 x 1 convolutions that fit in the cache and are nearly all sums.
_IDEAL_LAYERS = ((12, 1024, 256), (12, 2048, 128), (24, 512, 512), (12, 2048, 1024))


def time_floor(files: list[Path], rounds: int) -> None:
    classifier = Classifier(covert=False)
    size, cores = classifier.description.sizes[0], classifier.threads
    work = _multiply_adds(size)
    decodings, rates, alone, together = [], [], [], []
    for _ in range(rounds):
        decodings.append(mean(seconds(partial(_decode, file, size)) for file in files))
        rates += [_rate(*layer) for layer in _IDEAL_LAYERS]
        alone.append(mean(seconds(partial(classifier.classify, file)) for file in files))
        together.append(seconds(lambda: list(classifier.classify_many(files))) / len(files))
    decoding, network = min(decodings), work / max(rates)
    print(f"\n{work / 1e6:.0f} million multiply-adds, at {max(rates) / 1e9:.0f} billion a second")
    rows = [
        ("One photo on all cores", decoding, network / cores, min(alone)),
        ("Each of many", decoding / cores, network / cores, min(together)),
    ]
    print_table(
        ["Mean milliseconds", "Decoding", "Multiply-adds", "Floor", "EdgeVeil", "Ratio"],
        (
            [name, *(f"{1000 * t:.2f}" for t in (a, b, a + b, ours)), f"{ours / (a + b):.2f}"]
            for name, a, b, ours in rows
        ),
    )


def _decode(file: Path, size: Size) -> None:
    with Image.open(file) as image:
        image.draft(None, (size.width, size.height))
        image.load()


def _multiply_adds(size: Size) -> int:
    model = onnx.load_from_string(default_model("fp32", None))
    for dimension, length in zip(
        model.graph.input[0].type.tensor_type.shape.dim, (1, *size, 3), strict=True
    ):
        dimension.dim_value = length
    del model.graph.value_info[:]
    graph = onnx.shape_inference.infer_shapes(model).graph
    weights = {tensor.name: math.prod(tensor.dims) for tensor in graph.initializer}
    shapes = {value.name: value.type.tensor_type.shape.dim for value in graph.value_info}
    return sum(
        weights[node.input[1]] * math.prod(one.dim_value for one in shapes[node.output[0]][2:])
        for node in graph.node
        if node.op_type == "Conv"
    )


def _rate(side: int, inputs: int, outputs: int) -> float:
    """INT8 multiply-adds a second on one core, in the best of many runs."""
    constants: dict[str, NDArray[np.generic]] = {
        "step": np.array(1, np.float32),
        "zero": np.array(0, np.uint8),
        "weights": np.ones((outputs, inputs, 1, 1), np.int8),
        "signed": np.array(0, np.int8),
    }
    operands = ["x", "step", "zero", "weights", "step", "signed", "step", "zero"]
    nodes = [  # ONNX Runtime works with the channels last, and drops both transpositions.
        helper.make_node("Transpose", ["in"], ["x"], perm=[0, 3, 1, 2]),
        helper.make_node("QLinearConv", operands, ["y"]),
        helper.make_node("Transpose", ["y"], ["out"], perm=[0, 2, 3, 1]),
    ]
    pixels = np.ones((1, side, side, inputs), np.uint8)
    graph = helper.make_graph(
        nodes,
        "ideal",
        [helper.make_tensor_value_info("in", TensorProto.UINT8, pixels.shape)],
        [helper.make_tensor_value_info("out", TensorProto.UINT8, None)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    run = partial(open_session(model.SerializeToString(), 1).run, None, {"in": pixels})
    return side * side * inputs * outputs / min(seconds(run) for _ in range(30))
