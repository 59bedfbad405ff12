"""The quick test that spares an ordinary photo the search."""

import math

import cv2
import numpy as np
from PIL import Image

from edge.media.panels.cuts import strongest_line
from edge.media.panels.edges import Lines, colour_steps, differences, row_sums, to_grey
from edge.media.panels.rects import Pixels, transposed

# Shares of the picture's width or height that lie on an edge.
_WORTH_A_LOOK = 0.68
_CONFIRMED = 0.8
_SIDE_ON_A_PAGE = 0.12
_BAR_ON_A_PAGE = 0.5
_PAGE = 0.2
_STRIP = 5


def may_have_panels(image: Image.Image, whole_view: Pixels, scale: int) -> bool:
    """Whether a line runs right across it, or it is a page with level and upright edges on it."""
    # Every fourth pixel along a line is enough.
    height, width, _ = whole_view.shape
    level = cv2.resize(whole_view, (math.ceil(width / 4), height))
    upright = cv2.transpose(cv2.addWeighted(whole_view[:-1:4], 0.5, whole_view[1::4], 0.5, 0))
    both = _lines(upright), _lines(level)
    for axis, lines in enumerate(both):
        counts = row_sums(lines.edge)[2:-1]
        row = int(counts.argmax())
        where, length = (row + 2) / len(lines.edge), lines.edge.shape[1]
        if counts[row] > _WORTH_A_LOOK * length and _is_straight(image, axis, where, scale):
            return True
    sample = whole_view[::6, ::6, 1].ravel()
    if np.bincount(sample).max() < _PAGE * sample.size:
        return False
    has_bar = any(_has_run(lines, _BAR_ON_A_PAGE) for lines in both)
    return has_bar or all(_has_run(lines, _SIDE_ON_A_PAGE) for lines in both)


def _has_run(lines: Lines, share: float) -> bool:
    return bool(lines.runs(math.ceil(share * lines.edge.shape[1])).any())


def _lines(rgb: Pixels) -> Lines:
    return Lines(rgb[..., 1], to_grey(differences(rgb, 1)), run=1)


def _is_straight(image: Image.Image, axis: int, where: float, scale: int) -> bool:
    """In the frame itself. The view is so coarse that a horizon looks straight in it."""
    length, span = image.size[axis], image.size[1 - axis]
    at, reach = round(where * length), _STRIP * scale + length // 150
    rect = (0, max(at - reach, 0), span, min(at + reach, length))
    strip = np.asarray(image.reduce(scale, rect if axis else transposed(rect)))
    strip = strip if axis else cv2.transpose(strip)
    lines = Lines(grey := to_grey(strip), colour_steps(strip, grey, 1))
    return strongest_line(lines, (0, 0, grey.shape[1], len(grey)))[0] > _CONFIRMED
