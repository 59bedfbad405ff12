"""From a picture to the network's input. Scaling to -1..1 is the graph's job."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edge.description import Description
from edge.pictures import Source, views


def decode(source: Source, description: Description) -> Iterator[Image.Image]:
    """The views of a picture. A float model is the reference, so it takes no shortcut."""
    exact = description.precision == "fp32"
    return views(source, None if exact else max(description.height, description.width))


def resize(view: Image.Image, description: Description) -> NDArray[np.uint8]:
    """(H, W, 3) pixels, squashed with the antialiased bilinear filter."""
    size = (description.width, description.height)
    return np.asarray(view.resize(size, Image.Resampling.BILINEAR))


def preprocess(source: Source, description: Description) -> NDArray[np.uint8]:
    """(views, H, W, 3) pixels."""
    return np.stack([resize(view, description) for view in decode(source, description)])
