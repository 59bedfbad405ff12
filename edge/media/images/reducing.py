"""Making a picture smaller early, so that a large one costs little time and memory."""

import math
from collections.abc import Callable

from PIL import Image

from edge.media.frame import Reading

# Even the reference path reduces a huge picture, but only to many times a network's input.
_HUGE_PIXELS, AMPLE_SIDE = 64_000_000, 2048
_REDUCED_FROM_PIXELS = 4_000_000
_BAND_PIXELS = 1 << 17
# Box filtering stops at this multiple of the final size, where its blur is negligible.
MARGIN = 4


def least_side(size: tuple[int, int], reading: Reading) -> int | None:
    ample = AMPLE_SIDE if math.prod(size) > _HUGE_PIXELS else None
    return None if reading.full_size else reading.side or ample


def band_factor(size: tuple[int, int], side: int | None) -> int:
    """How many times each side may be shrunk."""
    if not side or math.prod(size) < _REDUCED_FROM_PIXELS:
        return 1
    return max(1, min(size) // min(MARGIN * side, max(side, AMPLE_SIDE)))


def in_bands(
    size: tuple[int, int], factor: int, rows_of: Callable[[int, int], Image.Image]
) -> Image.Image:
    """`rows_of(top, bottom)` is called from the top down, so the picture is never held whole."""
    width, height = size
    rows, whole = factor * math.ceil(_BAND_PIXELS / width / factor), None
    for top in range(0, height, rows):
        band = rows_of(top, min(top + rows, height))
        band = band.reduce(factor) if factor > 1 else band
        if rows >= height:
            return band
        whole = whole or Image.new(band.mode, (band.width, math.ceil(height / factor)), None)
        whole.paste(band, (0, top // factor))
    assert whole
    return whole
