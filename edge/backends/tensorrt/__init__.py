"""Running a TensorRT plan. Nothing here is imported until an engine is asked for."""
