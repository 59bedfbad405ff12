"""EdgeVeil's on-device runtime: pictures in, verdicts out."""

from edge.classifier import Classifier
from edge.errors import EdgeVeilError, ModelError, PictureError
from edge.media.frames import open_image
from edge.result import Result, Scores

__all__ = [
    "Classifier",
    "EdgeVeilError",
    "ModelError",
    "PictureError",
    "Result",
    "Scores",
    "open_image",
]
