"""A float graph in lower precision: FP16 and INT8 for TensorRT, and INT8 for the CPU."""
