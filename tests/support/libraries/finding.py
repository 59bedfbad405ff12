"""Finding a photo in a screenshot, wherever it is and at whatever size."""

import io
from functools import cache

import cv2
import numpy as np
from PIL import Image

from tests.support.looks import HEIGHT, WIDTH, detail, look, picture

_SIFT = cv2.SIFT_create(contrastThreshold=0.02)


def pixels_of(screenshot):
    return np.asarray(Image.open(io.BytesIO(screenshot)).convert("RGB"))


def _features(pixels):
    points, descriptors = _SIFT.detectAndCompute(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), None)
    return np.float32([point.pt for point in points]), descriptors


@cache
def _known(name):
    return _features(np.asarray(picture(name)))


def place_of(name, screenshot):
    """The affine map from a cell of `looks` to the photo in the screenshot, or None."""
    known_points, known = _known(name)
    # SIFT begins by doubling its input, so this saves much time and loses little.
    points, seen = _features(
        cv2.resize(pixels_of(screenshot), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    )
    if seen is None:
        return None
    pairs = cv2.BFMatcher().knnMatch(seen, known, k=2)
    matches = [best for best, second in pairs if best.distance < 0.7 * second.distance]
    if len(matches) < 6:
        return None
    place, agreeing = cv2.estimateAffinePartial2D(
        known_points[[match.trainIdx for match in matches]],
        points[[match.queryIdx for match in matches]] * 2,
    )
    return place if place is not None and agreeing.sum() >= 6 else None


def cell_at(place, screenshot):
    """What is off the screen comes out black."""
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    return cv2.warpAffine(pixels_of(screenshot), place, (WIDTH, HEIGHT), flags=flags)


def shows(name, screenshot):
    place = place_of(name, screenshot)
    return place is not None and look(cell_at(place, screenshot)) == name


def strength(name, screenshot):
    """About 1 for a photo in plain sight, and less if it is dimmed. Only its middle counts."""
    place = place_of(name, screenshot)
    if place is None:
        return 0
    middle = np.s_[8:-4, 24:-24]
    seen, known = (
        detail(cell[middle]) for cell in (cell_at(place, screenshot), np.asarray(picture(name)))
    )
    return seen @ known / (known @ known)


def cover_at(place, screenshot):
    """As `look`, but a player's or viewer's black backdrop is "empty" too."""
    cell = cell_at(place, screenshot)
    return look(cell) if cell[32:-32, 48:-48].mean() > 8 else "empty"
