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

from edge.backends import OnnxRuntimeBackend
from edge.media import read_views
from edge.models.default import CALIBRATION, GRAPH, cached_package, pretrained_tensors
from edge.parallel import usable_cores
from edge.pipeline import Scorer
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

    without_weights, pretrained = copy.deepcopy(model), pretrained_tensors(package)
    for tensor in without_weights.graph.initializer:
        if tensor.name in pretrained:
            tensor.ClearField("raw_data")
    onnx.save(without_weights, GRAPH)


def _not_borderline(model: onnx.ModelProto, files: list[Path]) -> Iterator[NDArray[np.uint8]]:
    """Photos with a borderline explicit score are kept back for the fidelity gate."""
    backend = OnnxRuntimeBackend(model.SerializeToString(), usable_cores())
    scorer, description = Scorer(backend), backend.description
    for file in files:
        found = list(read_views(file, description))
        if all(one.scores.explicit <= BORDERLINE for one in scorer.start(found, alone=True)()):
            yield found[0].pixels


if __name__ == "__main__":
    typer.run(main)
