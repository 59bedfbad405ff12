"""The quick test that spares an ordinary photo the search."""

import cv2
import numpy as np
from PIL import Image

from edge.media.panels.cuts import strongest_line
from edge.media.panels.edges import Lines, differences, row_sums
from edge.media.panels.rects import Pixels, transposed

_WORTH_A_LOOK = 0.65
_CONFIRMED = 0.78
_STRIP = 5
_PAGE = 0.2
_SHORT_RUN = 4
_LONG_RUN = 14


def may_have_panels(image: Image.Image, whole_view: Pixels, scale: int) -> bool:
    """Whether a line runs right across it, or it is a page with a straight edge on it."""
    grey = cv2.cvtColor(whole_view, cv2.COLOR_RGB2GRAY)
    both = _upright_lines(grey), _upright_lines(cv2.transpose(grey))
    for axis, lines in enumerate(both):
        counts = row_sums(lines.edge)[2:-1]
        row = int(counts.argmax())
        if counts[row] > _WORTH_A_LOOK * lines.edge.shape[1]:
            if _strength(image, axis, (row + 2) / len(lines.edge), scale) > _CONFIRMED:
                return True
    sample = grey[::4, ::4].ravel()
    is_page = np.bincount(sample).max() > _PAGE * sample.size
    return bool(is_page) and (
        all(lines.runs(_SHORT_RUN).any() for lines in both)
        and any(lines.runs(_LONG_RUN).any() for lines in both)
    )


def _upright_lines(grey: Pixels) -> Lines:
    """At a quarter of their length, which takes a fifth of the time."""
    steps = differences(grey[: len(grey) // 4 * 4], 0)
    for _ in range(2):
        steps = cv2.addWeighted(steps[::2], 0.5, steps[1::2], 0.5, 0)
    return Lines(grey.T, cv2.transpose(steps), run=1)


def _strength(image: Image.Image, axis: int, where: float, scale: int) -> float:
    """Of a line in the frame itself. The view is so coarse that horizons look straight in it."""
    length, span = image.size[axis], image.size[1 - axis]
    at, reach = round(where * length), _STRIP * scale + length // 150
    rect = (0, max(at - reach, 0), span, min(at + reach, length))
    strip = np.asarray(image.crop(rect if axis else transposed(rect)).convert("L").reduce(scale))
    strip = strip if axis else cv2.transpose(strip)
    return strongest_line(Lines(strip, differences(strip, 1)), (0, 0, strip.shape[1], len(strip)))[
        0
    ]
