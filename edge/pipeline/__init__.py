"""From views to a result."""

from edge.pipeline.fingerprint import THUMBNAIL_SIDE
from edge.pipeline.provenance import content_of
from edge.pipeline.scorer import Scorer, scores_of

__all__ = ["THUMBNAIL_SIDE", "Scorer", "content_of", "scores_of"]
