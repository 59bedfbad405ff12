"""The files that come with EdgeVeil. `export.convert.ship_default` writes them."""

from pathlib import Path

GRAPH = Path(__file__).with_name("graph.onnx")
CALIBRATION = Path(__file__).with_name("calibration.npz")
INCEPTION_CALIBRATION = Path(__file__).with_name("inception-calibration.npz")
HEAD = Path(__file__).with_name("head.npz")
"""The fusion head's weights. `export.train.default_head` writes them."""
