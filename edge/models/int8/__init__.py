"""INT8 for the CPU. It is here, not in export/, because the first run builds with it."""

from edge.models.int8.calibration import Calibration
from edge.models.int8.graph import after_relu6, backbone_steps, quantise
from edge.models.int8.rounding import MAX_PAIR_SUM, pair_sums, round_weights, rounding_shift
from edge.models.int8.writer import BackboneWriter

__all__ = [
    "MAX_PAIR_SUM",
    "BackboneWriter",
    "Calibration",
    "after_relu6",
    "backbone_steps",
    "pair_sums",
    "quantise",
    "round_weights",
    "rounding_shift",
]
