"""The default model and its second opinion, made on the user's machine from fetched weights."""

from edge.models.default.cache import cached_package, default_model, default_second_opinion
from edge.models.default.facts import INCEPTION, LABELS, LICENCE, PRETRAINED, THRESHOLDS
from edge.models.default.package import SPEC, read_package
from edge.models.default.shipped import CALIBRATION, GRAPH, HEAD, INCEPTION_CALIBRATION
from edge.models.default.weights import head_tensors, pretrained_tensors

__all__ = [
    "CALIBRATION",
    "GRAPH",
    "HEAD",
    "INCEPTION",
    "INCEPTION_CALIBRATION",
    "LABELS",
    "LICENCE",
    "PRETRAINED",
    "SPEC",
    "THRESHOLDS",
    "cached_package",
    "default_model",
    "default_second_opinion",
    "head_tensors",
    "pretrained_tensors",
    "read_package",
]
