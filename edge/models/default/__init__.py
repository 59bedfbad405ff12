"""The default model, made on the user's machine from a shipped graph and fetched weights."""

from edge.models.default.cache import cached_package, default_model
from edge.models.default.package import SPEC, read_package
from edge.models.default.shipped import CALIBRATION, GRAPH
from edge.models.default.weights import DIGEST, PRETRAINED, pretrained_tensors

__all__ = [
    "CALIBRATION",
    "DIGEST",
    "GRAPH",
    "PRETRAINED",
    "SPEC",
    "cached_package",
    "default_model",
    "pretrained_tensors",
    "read_package",
]
