"""Measuring a float graph's activations on photos, for `edge.int8`."""

import copy
from collections.abc import Iterator

import numpy as np
import onnx
from numpy.typing import NDArray

from edge.backends.onnx_runtime import open_session
from edge.description import INPUT
from edge.int8.calibration import Calibration
from edge.int8.graph import backbone_steps, quantise
from edge.parallel import usable_cores

Pictures = NDArray[np.uint8]

# A range holds every value of this share of the pictures, so that one odd picture cannot widen it.
_PERCENTILE = 99
_PICTURES_FOR_OFFSETS = 256


def calibrate(model: onnx.ModelProto, pictures: Pictures) -> Calibration:
    """Ranges, channel means and bias offsets from (N, H, W, 3) pictures.

    A ReLU6 keeps its whole range, whatever was seen: the pictures that the model is meant to
    catch may excite it more than harmless ones do.
    """
    steps = backbone_steps(model.graph)
    names = [steps[0][0].input[0], *(result for _, result in steps)]
    after_relu6 = {result for node, result in steps if result != node.output[0]}
    extremes = [[(m.min(), m.max()) for m in maps] for maps in _maps(model, names, pictures)]
    lows = np.percentile(np.array(extremes)[..., 0], 100 - _PERCENTILE, axis=0)
    highs = np.percentile(np.array(extremes)[..., 1], _PERCENTILE, axis=0)
    ranges = {
        name: (0.0, 6.0) if name in after_relu6 else (min(float(low), 0), max(float(high), 0))
        for name, low, high in zip(names, lows, highs, strict=True)
    }

    sample = pictures[:: max(1, len(pictures) // _PICTURES_FOR_OFFSETS)]
    means = dict(zip(names, _channel_means(model, names, sample), strict=True))
    calibration = Calibration(ranges, means, {name: np.zeros_like(means[name]) for name in names})
    # Rounding noise that passes through a ReLU no longer averages to zero. Each linear
    # convolution, in order, takes back the shift that has built up before it.
    for node, result in steps:
        if node.op_type == "Conv" and result not in after_relu6:
            integer = quantise(model, calibration, keep=[result])
            calibration.offsets[result] = (
                means[result] - _channel_means(integer, [result], sample)[0]
            )
    return calibration


def _channel_means(
    model: onnx.ModelProto, names: list[str], pictures: Pictures
) -> list[NDArray[np.float32]]:
    means = [[m.mean(axis=(0, 2, 3)) for m in maps] for maps in _maps(model, names, pictures)]
    return [np.mean(one_tensor, axis=0) for one_tensor in zip(*means, strict=True)]


def _maps(
    model: onnx.ModelProto, names: list[str], pictures: Pictures
) -> Iterator[list[NDArray[np.float32]]]:
    probed = copy.deepcopy(model)
    del probed.graph.output[:]
    probed.graph.output.extend(onnx.helper.make_empty_tensor_value_info(name) for name in names)
    session = open_session(probed.SerializeToString(), usable_cores())
    return (session.run(names, {INPUT: picture[None]}) for picture in pictures)
