"""Measuring a float graph's activations on photos, for `edge.int8`."""

import copy
from collections.abc import Iterable

import numpy as np
import onnx
from numpy.typing import NDArray

from edge.backends.onnx_runtime import open_session
from edge.description import INPUT
from edge.int8.calibration import Calibration
from edge.int8.graph import backbone_steps
from edge.parallel import usable_cores

# A range holds every value of this share of the pictures, so that one odd picture cannot widen it.
_PERCENTILE = 99


def calibrate(model: onnx.ModelProto, pictures: Iterable[NDArray[np.uint8]]) -> Calibration:
    """Ranges and channel means over (H, W, 3) pictures.

    A ReLU6 keeps its whole range, whatever was seen: the pictures that the model is meant to
    catch may excite it more than harmless ones do.
    """
    steps = backbone_steps(model.graph)
    names = [steps[0][0].input[0], *(result for _, result in steps)]
    after_relu6 = {result for node, result in steps if result != node.output[0]}
    probed = copy.deepcopy(model)
    probed.graph.output.extend(onnx.helper.make_empty_tensor_value_info(name) for name in names)
    session = open_session(probed.SerializeToString(), usable_cores())

    extremes, sums = [], dict.fromkeys(names, np.zeros(1))
    for picture in pictures:
        maps = session.run(names, {INPUT: picture[None]})
        extremes.append([(features.min(), features.max()) for features in maps])
        for name, features in zip(names, maps, strict=True):
            sums[name] = sums[name] + features.mean(axis=(0, 2, 3))

    lows = np.percentile(np.array(extremes)[..., 0], 100 - _PERCENTILE, axis=0)
    highs = np.percentile(np.array(extremes)[..., 1], _PERCENTILE, axis=0)
    ranges = {
        name: (0.0, 6.0) if name in after_relu6 else (min(float(low), 0), max(float(high), 0))
        for name, low, high in zip(names, lows, highs, strict=True)
    }
    means = {name: (total / len(extremes)).astype(np.float32) for name, total in sums.items()}
    return Calibration(ranges, means)
