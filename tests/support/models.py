"""Models other than the default, made without PyTorch."""

import json

import numpy as np
import onnx
import onnx.parser

from edge.models.default.cache import default_model
from edge.models.description import METADATA_KEY, Description, Level

_TINY = """
<ir_version: 10, opset_import: ["": 18]>
tiny (uint8[batch, height, width, 3] pixels)
  => (float[batch, 2] probabilities, float[batch, 40] levels)
<float middle = {127.5}, float zero = {0}, float six = {6}> {
  numbers = Cast<to = 1>(pixels)
  planes = Transpose<perm = [0, 3, 1, 2]>(numbers)
  centred = Sub(planes, middle)
  sums = Conv<strides = [4, 4]>(centred, kernels, bias)
  map = Clip(sums, zero, six)
  pooled = GlobalAveragePool(map)
  means = Flatten(pooled)
  levels = Concat<axis = 1>(means, means, means, means, means)
  logits = MatMul(means, classifier)
  probabilities = Softmax(logits)
}"""


def tiny_model(path, seed=0):
    """One random convolution, for tests of the plumbing, which it makes quick."""
    model, random = onnx.parser.parse_model(_TINY), np.random.default_rng(seed)
    tensors = {"kernels": ((8, 3, 4, 4), 0.005), "bias": (8, 0.1), "classifier": ((8, 2), 0.5)}
    for name, (shape, spread) in tensors.items():
        values = random.normal(0, spread, shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    description = Description(
        name="tiny",
        precision="fp32",
        labels=("one", "other"),
        explicit_labels=("one",),
        suggestive_labels=(),
        height=224,
        width=224,
        resize="squash-bilinear",
        levels=(Level(1, 8),),
        thresholds={"relaxed": 0.7, "balanced": 0.5, "strict": 0.3},
        origin="random",
        licence="MIT",
    )
    onnx.helper.set_model_props(model, {METADATA_KEY: description.to_json()})
    onnx.save(model, path)
    return path


def altered_model(path, *, keeps_aspect=False, scaled=None):
    """Saves the float default with another resize rule, or with some tensors multiplied."""
    model = onnx.load_from_string(default_model("fp32"))
    changes = {"takes_second_opinion": False} | ({"base": None} if scaled else {})
    changes |= {"resize": "aspect-bilinear"} if keeps_aspect else {}
    entry = model.metadata_props[0]
    entry.value = json.dumps(json.loads(entry.value) | changes)
    for tensor in model.graph.initializer:
        if factor := (scaled or {}).get(tensor.name):
            values = onnx.numpy_helper.to_array(tensor) * np.float32(factor)
            tensor.raw_data = values.tobytes()
    onnx.save(model, path)
    return path


def suggestive_model(path):
    """The default with its two scores swapped, so that a cat is suggestive at a moved threshold."""
    model = onnx.load_from_string(default_model("int8"))
    entry = model.metadata_props[0]
    swapped = {"explicit_labels": ["sexy"], "suggestive_labels": ["hentai", "porn"]}
    entry.value = json.dumps(json.loads(entry.value) | swapped)
    onnx.save(model, path)
    return path


def constant_model(path, nsfw, seed=0):
    """The tiny model, giving every picture this score."""
    model = onnx.load(tiny_model(path, seed))
    logits = np.log(np.float32([nsfw, 1 - nsfw]))
    model.graph.initializer[-1].raw_data = np.zeros((8, 2), np.float32).tobytes()
    model.graph.initializer.append(onnx.numpy_helper.from_array(logits, "constant"))
    product = next(node for node in model.graph.node if node.op_type == "MatMul")
    product.op_type = "Gemm"
    product.input.append("constant")
    onnx.save(model, path)
    return path


def doubting_model(path, precision="int8"):
    """The default without its classifier's weights, so that it is in doubt of every picture."""
    model = onnx.load_from_string(default_model(precision))
    tensor = next(one for one in model.graph.initializer if one.name == "classifier.weight")
    tensor.raw_data = bytes(len(tensor.raw_data))
    onnx.save(model, path)
    return path
