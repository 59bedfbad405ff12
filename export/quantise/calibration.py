"""Measuring a float graph's activations on photos, to quantise it."""

import copy
from collections.abc import Iterator, Sequence

import numpy as np
import onnx
from numpy.typing import NDArray

from edge.backends import open_session
from edge.models import INPUT
from edge.models.int8 import Calibration, after_relu6, backbone_steps, quantise
from edge.parallel import usable_cores

Pictures = Sequence[NDArray[np.uint8]]

# A range holds every value of this share of the pictures, so that one odd picture cannot widen it.
_PERCENTILE = 99
_PICTURES_FOR_MEANS = 256


def measure(model: onnx.ModelProto, pictures: Pictures) -> Calibration:
    """Ranges and channel means from (H, W, 3) pictures, with no bias offsets.

    A ReLU6 keeps its whole range, whatever was seen: the pictures that the model is meant to
    catch may excite it more than harmless ones do.
    """
    steps = backbone_steps(model.graph)
    names = [steps[0][0].input[0], *(result for _, result in steps)]
    # Other backbones than the default have further operators between their convolutions.
    names = list(dict.fromkeys(names + [node.input[0] for node, _ in steps]))
    bounded = after_relu6(model.graph)
    extremes = [[(m.min(), m.max()) for m in maps] for maps in _maps(model, names, pictures)]
    lows = np.percentile(np.array(extremes)[..., 0], 100 - _PERCENTILE, axis=0)
    highs = np.percentile(np.array(extremes)[..., 1], _PERCENTILE, axis=0)
    ranges = {
        name: (0.0, 6.0) if name in bounded else (min(float(low), 0), max(float(high), 0))
        for name, low, high in zip(names, lows, highs, strict=True)
    }

    means = dict(zip(names, _channel_means(model, names, pictures), strict=True))
    return Calibration(ranges, means, {name: np.zeros_like(means[name]) for name in names})


def calibrate(model: onnx.ModelProto, pictures: Pictures) -> Calibration:
    """`measure`, and the bias offsets of the CPU's INT8."""
    calibration = measure(model, pictures)
    # Rounding noise that passes through a ReLU no longer averages to zero. Each linear
    # convolution, in order, cancels the shift that has built up before it.
    for node, result in backbone_steps(model.graph):
        if node.op_type == "Conv" and result == node.output[0]:
            integer = quantise(model, calibration, keep=[result])
            shifted = _channel_means(integer, [result], pictures)[0]
            calibration.offsets[result] = calibration.means[result] - shifted
    return calibration


def _channel_means(
    model: onnx.ModelProto, names: list[str], pictures: Pictures
) -> list[NDArray[np.float32]]:
    sample = pictures[:: max(1, len(pictures) // _PICTURES_FOR_MEANS)]
    means = [[m.mean(axis=(0, 2, 3)) for m in maps] for maps in _maps(model, names, sample)]
    return [
        np.mean(one_tensor, axis=0, dtype=np.float32) for one_tensor in zip(*means, strict=True)
    ]


def _maps(
    model: onnx.ModelProto, names: list[str], pictures: Pictures
) -> Iterator[list[NDArray[np.float32]]]:
    probed = copy.deepcopy(model)
    del probed.graph.output[:]
    probed.graph.output.extend(onnx.helper.make_empty_tensor_value_info(name) for name in names)
    session = open_session(probed.SerializeToString(), usable_cores())
    return (session.run(names, {INPUT: picture[None]}) for picture in pictures)
