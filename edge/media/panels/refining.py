"""From a rectangle in the small copy to the photo's own pixels in the frame."""

import numpy as np
from PIL import Image

from edge.media.panels.rects import Rect, moved

_STEP_CAP = 32
_OF_PEAK = 0.4


def refined(image: Image.Image, rect: Rect, scale: int) -> Rect:
    """Each side moves to the innermost edge near it: a sliver of border changes a score."""
    left, top, right, bottom = (scale * at for at in rect)
    rect = (left, top, min(right, image.width), min(bottom, image.height))
    reach = 2 * scale + 2
    for side, at in enumerate(rect):
        start, end = max(at - reach, 0), min(at + reach, image.size[side % 2])
        strip = image.crop(moved(moved(rect, side % 2, start), side % 2 + 2, end))
        rows = np.asarray(strip.convert("L"), np.int16)
        rows = rows if side % 2 else rows.T
        steps = np.abs(np.diff(rows, axis=0)).clip(max=_STEP_CAP).mean(axis=1)
        texture, peak = (steps[-1] if side < 2 else steps[0]), steps.max()
        if peak > 1.5 * texture + 2:
            found = start + 1 + np.flatnonzero(steps > texture + _OF_PEAK * (peak - texture))
            rect = moved(rect, side, int(found[-1] if side < 2 else found[0]))
    return rect
