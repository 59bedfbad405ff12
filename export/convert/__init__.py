"""From a checkpoint, a timm model or an ONNX file to a checked file in any precision."""
