"""Which way up a picture is. Browsers heed less of its metadata than other viewers do."""

import re
import struct

from PIL import Image

from edge.media.frame import Box

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_TAG, _SHORT, _LONG = 274, 3, 4
_IN_XMP = re.compile(rb"""tiff:Orientation(?:=["']|>)([1-8])""")


def orientations(heeded: bytes = b"", ignored: bytes = b"", xmp: bytes = b"") -> tuple[int, ...]:
    """From the EXIF that browsers heed, EXIF in a place where they ignore it, and XMP."""
    in_xmp = _IN_XMP.search(xmp)
    in_browsers = _in_exif(heeded, _SHORT)
    elsewhere = in_browsers or _in_exif(heeded or ignored, _SHORT, _LONG) or (in_xmp and in_xmp[1])
    return tuple(dict.fromkeys((in_browsers or 1, int(elsewhere or 1))))


def upright(pixels: Image.Image, orientation: int) -> Image.Image:
    turn = _TO_UPRIGHT.get(orientation)
    return pixels if turn is None else pixels.transpose(turn)


def upright_size(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    return size[::-1] if orientation in (5, 6, 7, 8) else size


def upright_box(box: Box, orientation: int) -> Box:
    """Part pixels are on the right and at the bottom, until the picture is turned upright."""
    width, height = box[:1:-1] if orientation in (5, 6, 7, 8) else box[2:]
    left = -width % 1 if orientation in (2, 3, 6, 7) else 0
    top = -height % 1 if orientation in (3, 4, 7, 8) else 0
    return left, top, left + width, top + height


def _in_exif(exif: bytes, *types: int) -> int | None:
    """Nothing else in it is read, so no other damage matters."""
    exif = exif.removeprefix(b"Exif\0\0")
    if (order := {b"II": "<", b"MM": ">"}.get(exif[:2])) is None:
        return None
    try:
        (start,) = struct.unpack_from(f"{order}I", exif, 4)
        for index in range(struct.unpack_from(f"{order}H", exif, start)[0]):
            tag, kind, _, short = struct.unpack_from(
                f"{order}HHIH", exif, at := start + 2 + 12 * index
            )
            if tag == _TAG and kind in types:
                value = (
                    short if kind == _SHORT else struct.unpack_from(f"{order}I", exif, at + 8)[0]
                )
                return value if 1 <= value <= 8 else None
    except struct.error:
        pass
    return None
