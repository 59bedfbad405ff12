"""From a decoded frame to what is on the screen.

Each step takes the pixels so far, and the frame that they came from, which has the metadata.
"""

import struct
from collections.abc import Iterator

import numpy as np
from PIL import ExifTags, Image

from edge.errors import PictureError
from edge.media.images.colours import renderings

# By EXIF orientation. Pillow's own helper also rewrites the EXIF, which fails if that is odd.
_TO_UPRIGHT: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def eight_bit(pixels: Image.Image, frame: Image.Image) -> Image.Image:
    """In one of the modes L, RGB, RGBA and CMYK."""
    if pixels.mode in ("I", "F"):  # A wrong guess at their range would give a blank picture.
        raise PictureError("pictures with 32-bit or signed samples are not supported")
    if pixels.mode.startswith("I;16"):  # Pillow's conversion would clip it to white.
        samples = np.asarray(pixels)
        tags = getattr(frame, "tag_v2", {})
        levels = (samples >> tags.get(ExifTags.Base.BitsPerSample, (16,))[0] - 8).astype(np.uint8)
        white_is_zero = tags.get(ExifTags.Base.PhotometricInterpretation) == 0
        grey = Image.fromarray(~levels if white_is_zero else levels)
        if "transparency" not in frame.info:
            return grey
        pixels = grey.convert("RGBA")
        pixels.putalpha(Image.fromarray(samples != frame.info["transparency"]))
    if pixels.has_transparency_data:
        return pixels if pixels.mode == "RGBA" else pixels.convert("RGBA")
    if pixels.mode in ("L", "RGB", "CMYK"):
        return pixels
    return pixels.convert("L" if pixels.mode == "1" else "RGB")


def orientation_of(frame: Image.Image) -> object:
    if frame.format == "WEBP":  # Browsers ignore it there.
        return 1
    try:
        return frame.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, struct.error):  # Viewers show a picture whose EXIF is damaged.
        return 1


def upright_size(size: tuple[int, int], frame: Image.Image) -> tuple[int, int]:
    return size[::-1] if orientation_of(frame) in (5, 6, 7, 8) else size


def upright(pixels: Image.Image, frame: Image.Image) -> Image.Image:
    turn = _TO_UPRIGHT.get(orientation_of(frame))
    return pixels if turn is None else pixels.transpose(turn)


def on_pages(pixels: Image.Image, frame: Image.Image) -> Iterator[Image.Image]:
    """In sRGB: on a white page and then on a black one, unless it is opaque."""
    alpha = pixels.getchannel("A") if pixels.mode == "RGBA" else None
    for colours in renderings(pixels, frame):
        if alpha is None or alpha.getextrema() == (255, 255):
            yield colours
            continue
        page = Image.new("RGB", pixels.size)
        for colour in ("white", "black"):
            page.paste(colour, (0, 0, *page.size))
            page.paste(colours, mask=alpha)
            yield page
