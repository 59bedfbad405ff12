"""Reading and rewriting ONNX graphs. It imports onnx, which is slow."""
