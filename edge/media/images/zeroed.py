"""Unfinished downloads, which have their full size and end in zeros. Decoders may draw them."""

import hashlib
import math
from collections.abc import Callable, Iterator

from PIL import ExifTags

from edge.errors import PictureError
from edge.media.images.picture import Picture
from edge.media.images.with_pillow import open_with_pillow
from edge.media.limits import ENDS_EARLY, TimeBudget

_LEAST_ZEROS = bytes(128)
_OWN_ZEROS = 16  # A whole file may end in a few.
_LEAST_OF_A_ROW, _MOSTLY = 12, 0.75


def check_tail(
    content: bytes, format: str, read: Callable[[bytes], Iterator[Picture]], budget: TimeBudget
) -> None:
    """Raises `PictureError` if pixels were to be where the zeros are."""
    # The readers of JPEG, PNG and SVG find that the end is missing. An icon ends in its mask.
    if not content.endswith(_LEAST_ZEROS) or format in ("JPEG", "PNG", "SVG", "ICO"):
        return
    end = len(content.rstrip(b"\0"))
    if format == "GIF":
        is_cut = not content.endswith(b"\0;", 0, end)
    elif row := _row_bytes(content, format, budget):
        # Black rows are zeros too, but they do not begin in the middle of a row of the picture.
        rest = (len(content) - end) % row
        above = content[end - row : end - row + rest]
        is_cut = rest >= _LEAST_OF_A_ROW and len(above) - above.count(0) > _MOSTLY * rest
    else:
        start, stop = end + _OWN_ZEROS, _declared_end(content, format)
        filled = content[:start] + b"\x5a" * (stop - start) + content[max(stop, start) :]
        is_cut = (as_it_is := _digest(read, content)) is None or as_it_is != _digest(read, filled)
    if is_cut:
        raise PictureError(f"{ENDS_EARLY}, and filled up with zeros")


def _row_bytes(content: bytes, format: str, budget: TimeBudget) -> int | None:
    """Of a file that is not compressed."""
    try:
        if format not in ("BMP", "TIFF"):
            return None
        image = open_with_pillow(content, format, budget)
    except (PictureError, OSError, ValueError):
        return None
    if image.info.get("compression") not in ("raw", 0, 3):
        return None
    if format == "BMP":
        return 4 * math.ceil(image.width * int.from_bytes(content[28:30], "little") / 32)
    tags = getattr(image, "tag_v2", {})
    bits = tags.get(ExifTags.Base.BitsPerSample, (1,))[0]
    is_planar = tags.get(ExifTags.Base.PlanarConfiguration) == 2
    samples = 1 if is_planar else tags.get(ExifTags.Base.SamplesPerPixel, 1)
    width = tags.get(ExifTags.Base.TileWidth, image.width)
    return math.ceil(int(width * bits * samples) / 8)


def _declared_end(content: bytes, format: str) -> int:
    """Zeros after it are only padding."""
    if format == "WebP":
        return min(8 + int.from_bytes(content[4:8], "little"), len(content))
    at = 0
    if content[4:8] in (b"ftyp", b"JXL "):
        while (size := int.from_bytes(content[at : at + 4], "big")) >= 8:
            at += size
        if not any(content[at + 4 : at + 8]):
            return min(at, len(content))
    return len(content)


def _digest(read: Callable[[bytes], Iterator[Picture]], content: bytes) -> bytes | None:
    digest = hashlib.sha256()
    try:
        for picture in read(content):
            digest.update(picture.pixels.tobytes())
    except Exception:  # Damaged files make the decoders raise almost anything.
        return None
    return digest.digest()
