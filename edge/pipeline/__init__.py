"""From views to a result."""

from edge.pipeline.fingerprint import MATCH_BITS, THUMBNAIL_SIDE
from edge.pipeline.scorer import Scorer, scores_of

__all__ = ["MATCH_BITS", "THUMBNAIL_SIDE", "Scorer", "scores_of"]
