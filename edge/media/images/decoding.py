"""From an image file to its frames."""

import math
from collections.abc import Generator
from contextlib import closing
from functools import partial
from itertools import count, islice

from PIL import Image

from edge.media.failures import as_picture_errors
from edge.media.frame import Frame, Position
from edge.media.images.appearance import on_pages, upright, upright_size
from edge.media.images.opening import Openable, opened, reopen_jpeg
from edge.media.images.reducing import band_factor, decode_reduced, in_bands
from edge.media.images.sampling import chosen_frames
from edge.media.images.strict import strict_decoding
from edge.media.limits import TimeBudget
from edge.media.memory import Reservation

# Even the reference path reduces a huge picture, but only to many times a network's input.
_HUGE_PIXELS, _AMPLE_SIDE = 64_000_000, 2048
# What a decoder needs at its peak, where that is more than the 4 bytes of a pixel in Pillow.
_DECODER_BYTES = {"AVIF": 9, "HEIF": 7, "TIFF": 8, "WEBP": 16}
_PROGRESSIVE_BYTES = 4
_ANIMATION_BYTES = 8


def image_frames(
    source: Openable, reduce_to: int | None, full_size: bool, memory: Reservation
) -> Generator[Frame, None, None]:
    """The chosen frames and pages, each on a light and a dark page if it is transparent."""
    budget, indices = TimeBudget(), count()
    with closing(opened(source, budget, memory)) as images:
        for image in images:
            ample = _AMPLE_SIDE if image.width * image.height > _HUGE_PIXELS else None
            side = None if full_size else reduce_to or ample
            with closing(_frames(image, side, image is not source, budget, memory)) as frames:
                for frame in frames:
                    yield frame._replace(position=frame.position._replace(number=next(indices)))


def _frames(
    image: Image.Image, side: int | None, is_ours: bool, budget: TimeBudget, memory: Reservation
) -> Generator[Frame, None, None]:
    stored_size, file = image.size, getattr(image, "fp", None)
    box = decode_reduced(image, side) if side and is_ours else None
    side = None if box else side

    def finer(rendering: int, side: int) -> Frame:
        assert file is not None
        with strict_decoding(), as_picture_errors():
            again = reopen_jpeg(file, budget)
            frames = _frames(again, min(side, _AMPLE_SIDE), True, budget, memory)
            return next(islice(frames, rendering, None))

    reserve = partial(_reserve, memory, image, math.prod(stored_size), side)
    with closing(chosen_frames(image, budget, reserve)) as chosen:
        for frame, page, time in chosen:
            size = upright_size(stored_size if box else frame.size, frame)
            for index, shown in enumerate(on_pages(upright(in_bands(frame, side), frame), frame)):
                again = partial(finer, index) if box else None
                yield Frame(shown, size, Position(page=page, time=time), box, again)


def _reserve(
    memory: Reservation, image: Image.Image, stored_pixels: int, side: int | None, frames: int
) -> None:
    """For the frame that `image` is on, of a file that has so many."""
    pixels = image.width * image.height
    amount = pixels * (_DECODER_BYTES.get(str(image.format), 4) + _ANIMATION_BYTES * (frames > 1))
    # A progressive JPEG is held whole in the decoder, however small it comes out.
    amount += stored_pixels * _PROGRESSIVE_BYTES * ("progressive" in image.info)
    copies = 1 if image.mode == "RGB" else 3
    amount += 4 * copies * pixels // band_factor(image, side) ** 2
    memory.reserve(amount, max(pixels, stored_pixels) * frames)
