"""Running a model: on ONNX Runtime, or as a TensorRT engine."""

from edge.backends.interface import Backend, Outputs, Pending, base_of
from edge.backends.loading import load_backend, load_engine
from edge.backends.onnxruntime import OnnxRuntimeBackend, import_runtime, open_session
from edge.backends.second import SecondBackend

__all__ = [
    "Backend",
    "OnnxRuntimeBackend",
    "Outputs",
    "Pending",
    "SecondBackend",
    "base_of",
    "import_runtime",
    "load_backend",
    "load_engine",
    "open_session",
]
