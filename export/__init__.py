"""Whatever makes a model: the network, its ONNX form and its calibration."""
