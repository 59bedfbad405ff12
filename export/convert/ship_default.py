"""Rewrites the files from which the first run builds the default model.

    python -m export.convert.ship_default PHOTOS...

Run it after changing the network or its description, then run benchmarks.fidelity.
"""

import copy
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import typer
from numpy.typing import NDArray

from edge.backends.onnxruntime import OnnxRuntimeBackend
from edge.media.views import preprocess
from edge.models.default.cache import CALIBRATION, GRAPH, cached_package
from edge.models.default.weights import pretrained_tensors
from edge.parallel import usable_cores
from edge.pipeline.scorer import worst_scores
from export.network.default import default_description, default_network
from export.quantise.calibration import calibrate
from export.to_onnx import to_onnx
from export.verify.fidelity import BORDERLINE


def main(photos: list[Path]) -> None:
    """Export the graph without its weights, and calibrate it on the JPEG files in PHOTOS."""
    files = sorted(file for folder in photos for file in folder.rglob("*.jpg"))
    if not files:
        raise typer.BadParameter("there is no .jpg file in these folders")
    package = cached_package()
    network = default_network(package)
    model = to_onnx(network, default_description(network))
    calibrate(model, list(_not_borderline(model, files))).save(CALIBRATION)

    hollow, pretrained = copy.deepcopy(model), pretrained_tensors(package)
    for tensor in hollow.graph.initializer:
        if tensor.name in pretrained:
            tensor.ClearField("raw_data")
    onnx.save(hollow, GRAPH)


def _not_borderline(model: onnx.ModelProto, files: list[Path]) -> Iterator[NDArray[np.uint8]]:
    """Borderline photos are all kept back for the fidelity gate."""
    backend = OnnxRuntimeBackend(model.SerializeToString(), usable_cores())
    description = backend.description
    for file in files:
        pixels = preprocess(file, description)
        if worst_scores(backend.start(pixels, alone=True)(), description).explicit <= BORDERLINE:
            yield pixels[0]


if __name__ == "__main__":
    typer.run(main)
