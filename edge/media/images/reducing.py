"""Making a picture smaller early, so that a large one costs little time and memory."""

import math

from PIL import Image

from edge.media.frame import Box
from edge.media.images.appearance import eight_bit, orientation_of

_BANDS_FROM_PIXELS = 16_000_000
_BAND_PIXELS = 1 << 20
# Box filtering stops at this multiple of the final size, where its blur is negligible.
_MARGIN = 3


def decode_reduced(image: Image.Image, side: int) -> Box | None:
    """Have a JPEG decoded at a half, a quarter or an eighth. The box is of the upright result."""
    # A HEIC's draft is its thumbnail, which need not show the same thing.
    if image.format not in ("JPEG", "MPO"):
        return None
    full_size = image.size
    draft = image.draft(None, (side, side))
    if draft is None or image.size == full_size:
        return None
    width, height = draft[1][2:]
    orientation = orientation_of(image)
    if orientation in (5, 6, 7, 8):
        width, height = height, width
    # The part pixels are on the right and at the bottom, until the picture is turned upright.
    left = -width % 1 if orientation in (2, 3, 6, 7) else 0
    top = -height % 1 if orientation in (3, 4, 7, 8) else 0
    return left, top, left + width, top + height


def band_factor(frame: Image.Image, side: int | None) -> int:
    """How many times `in_bands` shrinks each side."""
    if not side or frame.width * frame.height < _BANDS_FROM_PIXELS:
        return 1
    return max(1, min(frame.size) // (_MARGIN * side))


def in_bands(frame: Image.Image, side: int | None) -> Image.Image:
    """`eight_bit(frame)`. A large one is shrunk a band at a time, and never copied whole."""
    width, height = frame.size
    if (factor := band_factor(frame, side)) == 1:
        return eight_bit(frame, frame)
    rows = factor * math.ceil(_BAND_PIXELS / width / factor)
    bands = (frame.crop((0, top, width, min(top + rows, height))) for top in range(0, height, rows))
    small = [eight_bit(band, frame).reduce(factor) for band in bands]
    whole = Image.new(small[0].mode, (small[0].width, math.ceil(height / factor)))
    for index, band in enumerate(small):
        whole.paste(band, (0, index * rows // factor))
    return whole
