"""Reading a picture as a viewer would show it. See docs/pictures.md."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from PIL import Image

from edge.errors import PictureError, one_line
from edge.media.images.appearance import on_pages, upright
from edge.media.images.opening import Source, opened
from edge.media.images.reducing import Box, decode_reduced, in_bands
from edge.media.images.sampling import chosen_frames
from edge.media.images.strict import strict_decoding
from edge.media.limits import LARGE_PIXELS, NO_MEMORY, TOO_MANY_PIXELS, TimeBudget, turn_for

__all__ = ["Box", "Source", "View", "open_image", "views"]

# Even the reference path reduces a large picture, but only to many times a network's input.
_AMPLE_SIDE = 2048


class View(NamedTuple):
    """An upright sRGB picture to judge."""

    image: Image.Image
    reduced_box: Box | None = None
    """After reduced decoding, where the picture lies: it may end part of the way into a pixel."""

    @property
    def whole(self) -> Box:
        return self.reduced_box or (0, 0, *self.image.size)


def open_image(source: Source) -> Image.Image:
    """The picture, or its first frame, in RGB as a browser shows it on a white page.

    Raises `PictureError` if it cannot be read.
    """
    with closing(_views(source, None, full_size=True)) as found:
        shown = next(found).image.copy()
    shown.info.clear()  # With its EXIF and its profile, it would be changed a second time.
    return shown


def views(source: Source, reduce_to: int | None = None) -> Generator[View, None, None]:
    """The chosen frames, each on a light and a dark page if it is transparent.

    A view is valid until the next is asked for. With `reduce_to`, a picture may be made smaller
    on the way, while both sides stay at least that long.
    """
    return _views(source, reduce_to, full_size=False)


def _views(source: Source, reduce_to: int | None, full_size: bool) -> Generator[View, None, None]:
    if not isinstance(source, Source):
        raise TypeError(f"expected a path, bytes or a PIL image, not {type(source).__name__}")
    with closing(_decode(source, reduce_to, full_size)) as decoded:
        while True:
            with strict_decoding(), _as_picture_errors():
                view = next(decoded, None)
            if view is None:
                return
            yield view


def _decode(source: Source, reduce_to: int | None, full_size: bool) -> Generator[View, None, None]:
    budget = TimeBudget()
    with closing(opened(source, budget)) as images:
        for image in images:
            large = image.width * image.height > LARGE_PIXELS
            side = None if full_size else reduce_to or (_AMPLE_SIDE if large else None)
            box = decode_reduced(image, side) if side and image is not source else None
            # A progressive JPEG is held whole in the decoder, however small it comes out.
            held = large and "progressive" in image.info
            with turn_for(held) as turn, closing(chosen_frames(image, budget, turn)) as frames:
                for frame in frames:
                    pixels = in_bands(frame, side if box is None else None)
                    for page in on_pages(upright(pixels, frame), frame):
                        yield View(page, box)


@contextmanager
def _as_picture_errors() -> Iterator[None]:
    try:
        yield
    except PictureError:
        raise
    except Exception as error:  # Damaged files make the decoders raise almost anything.
        raise PictureError(_cause(error)) from error


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"the file cannot be read: {error.strerror.lower()}"
    if isinstance(error, Image.DecompressionBombError):
        return TOO_MANY_PIXELS
    if isinstance(error, MemoryError):
        return NO_MEMORY
    if "truncated" in str(error).lower():
        return "the file ends early: it is truncated"
    if "unsupported" in str(error).lower():
        return f"the picture is damaged, or of a rare kind ({one_line(error)})"
    return f"the picture is damaged ({one_line(error)})"
