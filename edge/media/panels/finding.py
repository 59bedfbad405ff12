"""Which parts of a frame are judged as well as the whole."""

import numpy as np
from numpy.typing import NDArray

from edge.media.frame import Box, Frame
from edge.media.panels.tiles import tiles
from edge.models.description import Size


def find_panels(frame: Frame, whole_view: NDArray[np.uint8]) -> list[Box]:
    """In the pixels of `frame.image`. `whole_view` is the frame at the model's size."""
    return tiles(frame.whole, Size(*whole_view.shape[:2]))
