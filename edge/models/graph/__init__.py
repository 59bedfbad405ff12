"""Reading and rewriting ONNX graphs. It imports onnx, which is slow."""

from edge.models.graph.digest import weights_digest
from edge.models.graph.rewriting import description_of, rewritten

__all__ = ["description_of", "rewritten", "weights_digest"]
