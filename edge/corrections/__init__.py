"""A person's "fine" and "flag", which overrule the model for a file and for copies of a picture."""

from edge.corrections.correction import Correction, Identity
from edge.corrections.matching import (
    MATCH_BITS,
    SURE_BITS,
    Corrections,
    is_clearly_higher,
    matches,
    packed,
    scores_needed_to_clear,
)
from edge.corrections.storage import CorrectionsFile

__all__ = [
    "MATCH_BITS",
    "SURE_BITS",
    "Correction",
    "Corrections",
    "CorrectionsFile",
    "Identity",
    "is_clearly_higher",
    "matches",
    "packed",
    "scores_needed_to_clear",
]
