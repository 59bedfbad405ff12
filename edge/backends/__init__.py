"""Running a model: on ONNX Runtime, or as a TensorRT engine."""

from edge.backends.interface import Backend, Outputs, Pending
from edge.backends.loading import load_backend, load_engine
from edge.backends.onnxruntime import OnnxRuntimeBackend, import_runtime, open_session

__all__ = [
    "Backend",
    "OnnxRuntimeBackend",
    "Outputs",
    "Pending",
    "import_runtime",
    "load_backend",
    "load_engine",
    "open_session",
]
