"""Which parts of a frame are judged as well as the whole."""

import math
from functools import cache
from importlib import import_module

import numpy as np
from numpy.typing import NDArray

from edge.media.frame import Box, Frame
from edge.media.panels.tiles import tiles, unexplained
from edge.models.description import Size
from edge.parallel import keep_opencv_to_one_thread

MOST_PANELS = 100
SMALLEST_PANEL = 48
"""Its shorter side, in the file's pixels."""
_SMALLEST_SEARCHED = 16
_MOST_ACROSS, _MOST_ACROSS_MOVING = 16, 4.5
_SLACK = 0.05
_COPY_PIXELS = 500_000
_LONG_COPY_PIXELS = 3_000_000
_LONG_COPY_BREADTH = 400


def find_panels(frame: Frame, whole_view: NDArray[np.uint8]) -> list[Box]:
    """In the pixels of `frame.image`. `whole_view` is the frame at the model's size."""
    parts = tiles(frame.whole, Size(*whole_view.shape[:2]))
    seen = _photos(frame, None if parts else whole_view)
    found = [
        *frame.panels,
        *(box for box in seen if not any(_alike(box, one) for one in frame.panels)),
    ]
    return found + [tile for tile in parts if unexplained(frame.image, tile, found)]


def _alike(one: Box, other: Box) -> bool:
    slack = _SLACK * min(one[2] - one[0], one[3] - one[1])
    return all(abs(edge - others) <= slack for edge, others in zip(one, other, strict=True))


def _photos(frame: Frame, whole_view: NDArray[np.uint8] | None) -> list[Box]:
    """A long picture's view shows too little, so it is given none and is always searched."""
    image, scale = frame.image, _scale(*frame.image.size)
    smallest = max(SMALLEST_PANEL * image.width / frame.size[0], min(image.size) / _MOST_ACROSS)
    if frame.is_moving:
        smallest = max(smallest, min(image.size) / _MOST_ACROSS_MOVING)
    least = max(round(smallest / scale), _SMALLEST_SEARCHED)
    if min(image.size) < least * scale or max(image.size) < 2 * least * scale:
        return []

    load_finder()
    from edge.media.panels.choosing import photos
    from edge.media.panels.edges import Edges
    from edge.media.panels.refining import refined
    from edge.media.panels.screening import may_have_panels

    if whole_view is not None and not may_have_panels(image, whole_view, scale):
        return []
    edges = Edges(np.asarray(image.reduce(scale) if scale > 1 else image))
    found = photos(edges, least)[:MOST_PANELS]
    rects = [refined(image, rect, scale) for rect in found]
    if frame.is_moving:
        least_area = image.width * image.height / _MOST_ACROSS_MOVING**2
        rects = [one for one in rects if (one[2] - one[0]) * (one[3] - one[1]) >= least_area]
    _, _, width, height = frame.whole
    return [
        (left, top, min(right, width), min(bottom, height)) for left, top, right, bottom in rects
    ]


@cache
def load_finder() -> None:
    """OpenCV is slow to import, so this waits for the first picture."""
    keep_opencv_to_one_thread()
    for module in ("choosing", "refining", "screening"):
        import_module(f"{__package__}.{module}")


def _scale(width: int, height: int) -> int:
    """How many times smaller the searched copy is."""
    usual = min(
        round(math.sqrt(width * height / _COPY_PIXELS)), min(width, height) // _LONG_COPY_BREADTH
    )
    return max(usual, math.ceil(math.sqrt(width * height / _LONG_COPY_PIXELS)))
