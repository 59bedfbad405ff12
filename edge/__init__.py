"""EdgeVeil's on-device runtime: pictures in, verdicts out."""

from edge.classifier import Classifier
from edge.errors import EdgeVeilError, ModelError, PictureError
from edge.media import open_image
from edge.models import Description, Level
from edge.options import Options
from edge.result import Result, Scores, Segment

__all__ = [
    "Classifier",
    "Description",
    "EdgeVeilError",
    "Level",
    "ModelError",
    "Options",
    "PictureError",
    "Result",
    "Scores",
    "Segment",
    "open_image",
]
