"""Rewrites the files from which the first run builds the default model and its second opinion.

    python -m export.convert.ship_default [--calibrate PHOTOS] [--calibrate-second PHOTOS]

Run it after changing the network or its description, then run benchmarks.fidelity. Calibrate only
after changing a backbone: an exported INT8 file is known for the default by its calibration.
"""

import copy
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import typer
from numpy.typing import NDArray

from edge import Classifier
from edge.media import read_view
from edge.models import Description
from edge.models.default import (
    CALIBRATION,
    GRAPH,
    INCEPTION,
    INCEPTION_CALIBRATION,
    cached_package,
    default_second_opinion,
    head_tensors,
    pretrained_tensors,
)
from export.network.default import default_description, default_network
from export.quantise.calibration import calibrate as calibration_of
from export.quantise.calibration import measure
from export.to_onnx import to_onnx
from export.train.default_head.examples import is_for_training
from export.verify.fidelity import BORDERLINE

_MOST_FOR_THE_SECOND = 200


def main(calibrate: Path | None = None, calibrate_second: Path | None = None) -> None:
    """Export the graph without its weights, and calibrate INT8 on the JPEG files in a folder."""
    package = cached_package()
    network = default_network(package)
    model = to_onnx(network, description := default_description(network))
    without_weights = copy.deepcopy(model)
    filled_in = pretrained_tensors(package) | head_tensors()
    for tensor in without_weights.graph.initializer:
        if tensor.name in filled_in:
            tensor.ClearField("raw_data")
    onnx.save(without_weights, GRAPH)

    if calibrate:
        files = sorted(calibrate.rglob("*.jpg"))
        calibration_of(model, list(_not_borderline(files, description))).save(CALIBRATION)
    if calibrate_second:
        files = list(filter(is_for_training, sorted(calibrate_second.rglob("*.jpg"))))
        pictures = _not_borderline(files[:: 1 + len(files) // _MOST_FOR_THE_SECOND], INCEPTION)
        inception = onnx.load_from_string(default_second_opinion("fp32")())
        measure(inception, list(pictures)).save(INCEPTION_CALIBRATION)


def _not_borderline(files: list[Path], description: Description) -> Iterator[NDArray[np.uint8]]:
    """Photos with a borderline score are kept back for the fidelity gate."""
    if not files:
        raise typer.BadParameter("there is no .jpg file in that folder")
    classifier = Classifier(precision="fp32", covert=False, second_opinion=False)
    for file, result in zip(files, classifier.classify_many(files), strict=True):
        if result.scores and result.scores.nsfw <= BORDERLINE:
            yield read_view(file, description)


if __name__ == "__main__":
    typer.run(main)
