"""The default model's calibration, for another graph that has its backbone unchanged."""

import onnx

from edge.models.default import CALIBRATION, GRAPH
from edge.models.int8 import Calibration, backbone_steps


def shipped_calibration(model: onnx.ModelProto) -> Calibration:
    """Tensors are matched by their order, since their names vary with the exporter."""
    shipped = Calibration.load(CALIBRATION)
    names = dict(zip(_tensors(model), _tensors(onnx.load(GRAPH)), strict=True)).items()
    return Calibration(
        {new: shipped.ranges[old] for new, old in names},
        {new: shipped.means[old] for new, old in names},
        {new: shipped.offsets[old] for new, old in names},
    )


def _tensors(model: onnx.ModelProto) -> list[str]:
    steps = backbone_steps(model.graph)
    return [steps[0][0].input[0], *(result for _, result in steps)]
