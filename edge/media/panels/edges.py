"""Where a picture has straight edges that are level or upright, and where it is a plain page."""

from functools import cached_property

import cv2
import numpy as np

from edge.media.panels.rects import Pixels, Rect, within

NOISE = 3
"""A step of fewer grey levels is no edge."""
_RUN = 7
_OVER_TEXTURE = 2.5
_OF_NEAREST = 0.55
_STROKE = 7
_PAGE_COLOUR = 0.03


def row_sums(mask: Pixels) -> Pixels:
    return cv2.reduce(mask, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0]


def to_grey(rgb: Pixels) -> Pixels:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def kernel(height: int, width: int) -> Pixels:
    return np.ones((height, width), np.uint8)


def differences(pixels: Pixels, axis: int) -> Pixels:
    """How much each pixel differs from the one to its left (axis 0) or above it (axis 1)."""
    if axis:
        return cv2.copyMakeBorder(cv2.absdiff(pixels[1:], pixels[:-1]), 1, 0, 0, 0, 0)
    return cv2.copyMakeBorder(cv2.absdiff(pixels[:, 1:], pixels[:, :-1]), 0, 0, 1, 0, 0)


def colour_steps(rgb: Pixels, grey: Pixels, axis: int) -> Pixels:
    """JPEG blurs colour, so a step in it counts for half of one in brightness."""
    return cv2.addWeighted(differences(grey, axis), 0.5, to_grey(differences(rgb, axis)), 0.5, 0)


class Lines:
    """Masks along the line above each row. For upright lines, everything is transposed."""

    def __init__(self, grey: Pixels, steps: Pixels, run: int = _RUN) -> None:
        self.grey = grey
        self.along = cv2.blur(steps, (run, 1)) if run > 1 else steps
        padded = cv2.copyMakeBorder(self.along, 2, 2, 0, 0, cv2.BORDER_REPLICATE)
        # An edge that lies within a pixel is shared by two steps, so texture is read two away.
        texture = cv2.min(padded[:-4], padded[4:])
        floor = cv2.max(
            cv2.convertScaleAbs(texture, alpha=_OVER_TEXTURE, beta=NOISE - 1),
            cv2.convertScaleAbs(cv2.max(padded[1:-3], padded[3:-1]), alpha=_OF_NEAREST),
        )
        self.edge = (self.along > floor).view(np.uint8)

    @cached_property
    def changing(self) -> Pixels:
        return (self.along >= NOISE).view(np.uint8)

    def runs(self, least: int) -> Pixels:
        """For each line, the number of places where an edge runs on for `least` pixels."""
        runs = row_sums(cv2.erode(self.edge, kernel(1, least), borderValue=(0,)))
        runs[:3] = runs[-2:] = 0
        return runs


class Edges:
    def __init__(self, rgb: Pixels) -> None:
        self.grey = to_grey(rgb)
        across, down = (colour_steps(rgb, self.grey, axis) for axis in (0, 1))
        self.steps = cv2.max(across, down)
        self.lines = Lines(cv2.transpose(self.grey), cv2.transpose(across)), Lines(self.grey, down)
        """The upright ones (axis 0), and the level ones (axis 1)."""
        self.whole: Rect = (0, 0, rgb.shape[1], rgb.shape[0])

    def sides(self, rect: Rect) -> list[float]:
        """The share of each side that lies on an edge, leaving out those at the frame's border."""
        shares = []
        for side, at in enumerate(rect):
            edge, start, end = self.lines[side % 2].edge, rect[1 - side % 2], rect[3 - side % 2]
            if 2 < at < len(edge) - 2:
                shares.append(int(row_sums(edge[at - 2 : at + 3, start:end]).max()) / (end - start))
        return shares

    def content(self, rect: Rect) -> Pixels:
        """A mask of what is neither a page's flat colour nor as thin as the strokes of text."""
        grey = within(self.grey, rect)
        flat = cv2.erode((within(self.steps, rect) == 0).view(np.uint8), kernel(2, 2))
        counts = cv2.calcHist([grey], [0], flat, [256], [0, 256]).ravel()
        mask = np.ones_like(grey)
        for level in np.flatnonzero(counts > _PAGE_COLOUR * grey.size).tolist():
            mask &= (grey < max(level - NOISE, 0)) | (grey > min(level + NOISE, 255))
        return cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel(_STROKE, _STROKE))
