"""Telling one network's weights from another's, whatever the precision of its file."""

import hashlib

import onnx

from edge.models.description import DIGEST_KEY


def weights_digest(model: onnx.ModelProto) -> str:
    """SHA-256 of the kernels and matrices, less the names and order that an exporter gave them."""
    for entry in model.metadata_props:
        if entry.key == DIGEST_KEY:
            return str(entry.value)
    tensors = (onnx.numpy_helper.to_array(t) for t in model.graph.initializer if len(t.dims) > 1)
    parts = sorted(hashlib.sha256(t.tobytes()).digest() for t in tensors if t.dtype != "int64")
    return hashlib.sha256(b"".join(parts)).hexdigest()
