"""Reading a picture as a viewer would show it."""

import io
import os
import struct
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, NamedTuple

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from edge.errors import PictureError

Source = str | os.PathLike[str] | bytes | bytearray | Image.Image

# Pillow knows many more, some of which start other programs.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "WEBP", "AVIF", "TIFF", "ICO")
MAX_VIEWED_FRAMES = 8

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

Box = tuple[float, float, float, float]


class View(NamedTuple):
    """An upright RGB picture to judge."""

    image: Image.Image
    reduced_box: Box | None = None
    """After reduced decoding, where the picture lies: it may end part of the way into a pixel."""


def open_image(source: Source) -> Image.Image:
    """The picture, or its first frame, in RGB: upright, and with transparency put on white.

    Raises `PictureError` if it cannot be read.
    """
    with _opened(source) as image:
        shown = next(_on_backgrounds(image)).copy()
    shown.info.clear()  # With its EXIF, it would be turned a second time.
    return shown


def views(source: Source, reduce_to: int | None = None) -> Generator[View, None, None]:
    """Frames spread over an animation, each on a light and a dark page if it is transparent.

    A view is valid until the next is asked for. With `reduce_to`, a JPEG is decoded at a half,
    a quarter or an eighth of its size if both sides stay at least that long.
    """
    with _opened(source) as image:
        box = _reduce(image, reduce_to) if reduce_to and image is not source else None
        # A camera's JPEG may carry depth and gain maps as further frames, which no viewer shows.
        count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        if count == 1:
            yield from (View(page, box) for page in _on_backgrounds(image))
            return
        start = image.tell()
        for frame in np.linspace(0, count - 1, min(count, MAX_VIEWED_FRAMES)):
            image.seek(round(frame))
            yield from map(View, _on_backgrounds(image))
        if image is source:
            image.seek(start)


def _reduce(image: Image.Image, side: int) -> Box | None:
    full_size = image.size
    draft = image.draft(None, (side, side))
    if draft is None or image.size == full_size:
        return None
    width, height = draft[1][2:]
    orientation = _orientation(image)
    if orientation in (5, 6, 7, 8):
        width, height = height, width
    # The part pixels are on the right and at the bottom, until the picture is turned upright.
    left = -width % 1 if orientation in (2, 3, 6, 7) else 0
    top = -height % 1 if orientation in (3, 4, 7, 8) else 0
    return left, top, left + width, top + height


def _orientation(image: Image.Image) -> object:
    try:
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, struct.error):  # Viewers show a picture whose EXIF is damaged.
        return 1


def _on_backgrounds(image: Image.Image) -> Iterator[Image.Image]:
    image.load()
    if (turn := _TO_UPRIGHT.get(_orientation(image))) is not None:
        image = image.transpose(turn)
    if image.mode in ("I", "F"):  # Any guess at their range could judge a blank picture.
        raise PictureError("pictures with 32-bit or signed samples are not supported")
    if image.mode.startswith("I;16"):  # Pillow's conversion would clip it to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        if image.mode != "RGBA":
            image = image.convert("RGBA")
        if image.getchannel("A").getextrema() != (255, 255):
            page = Image.new("RGB", image.size)
            for colour in ("white", "black"):
                page.paste(colour, (0, 0, *page.size))
                page.paste(image, mask=image)
                yield page
            return
    yield image if image.mode == "RGB" else image.convert("RGB")


@contextmanager
def _opened(source: Source) -> Iterator[Image.Image]:
    """Open `source`. Whatever then goes wrong in decoding it becomes a `PictureError`."""
    if not isinstance(source, str | os.PathLike | bytes | bytearray | Image.Image):
        raise TypeError(f"expected a path, bytes or a PIL image, not {type(source).__name__}")
    try:
        with ExitStack() as stack:
            if isinstance(source, Image.Image):
                image = source
            elif isinstance(source, bytes | bytearray):
                image = _identify(io.BytesIO(source))
            else:
                image = _identify(stack.enter_context(open(source, "rb")))
            if 0 in image.size:
                raise PictureError("the picture has no pixels")
            yield image
    except PictureError:
        raise
    except Exception as error:  # Damaged files make Pillow's decoders raise almost anything.
        raise PictureError(_cause(error)) from error


def _identify(file: IO[bytes]) -> Image.Image:
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        if file.seekable() and file.seek(0, os.SEEK_END) == 0:
            raise PictureError("the file is empty") from None
        known = "JPEG, PNG, GIF, WebP, AVIF, BMP, TIFF or ICO"
        raise PictureError(f"it is not a {known} picture, or its header is damaged") from None


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"the file cannot be read: {error.strerror.lower()}"
    if isinstance(error, Image.DecompressionBombError | MemoryError):
        return f"the picture has too many pixels ({str(error) or 'out of memory'})"
    if "truncated" in str(error).lower():
        return "the file ends early: it is truncated"
    return f"the picture is damaged ({error})"
