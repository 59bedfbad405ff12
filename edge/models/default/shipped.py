"""The files that come with EdgeVeil. `export.convert.ship_default` writes them."""

from pathlib import Path

GRAPH = Path(__file__).with_name("graph.onnx")
CALIBRATION = Path(__file__).with_name("calibration.npz")
INCEPTION_CALIBRATION = Path(__file__).with_name("inception-calibration.npz")
