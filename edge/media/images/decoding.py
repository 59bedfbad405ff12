"""From a picture file to its frames."""

from collections.abc import Generator, Iterator
from functools import partial

from PIL import Image

from edge.errors import PictureError
from edge.media.files import open_file
from edge.media.formats import format_of, is_picture, known_format
from edge.media.frame import Frame, Reading
from edge.media.images.appearance import as_shown
from edge.media.images.picture import Picture
from edge.media.images.readers import READERS
from edge.media.images.with_pillow import read_image
from edge.media.images.zeroed import check_tail
from edge.media.limits import TimeBudget, check_pixels
from edge.media.sandbox.decoders import changes
from edge.media.sandbox.decoders.timing import SCENE_SECONDS

_DEEPEST = 3


def file_frames(content: bytes, format: str, reading: Reading) -> Generator[Frame, None, None]:
    """Each frame and page that differs, in each way in which viewers show it."""
    budget = TimeBudget()
    read = partial(_pictures, format=format, reading=reading, budget=budget)
    check_tail(content, format, read, budget)
    yield from _frames(read(content), budget)


def image_frames(image: Image.Image, reading: Reading) -> Generator[Frame, None, None]:
    """The same for the caller's image, which is left on the frame that it was on."""
    check_pixels(*image.size, "JPEG")  # The higher limit: it is open already.
    start, budget = image.tell(), TimeBudget()
    try:
        yield from _frames(read_image(image, reading, budget), budget)
    finally:
        if image.tell() != start:
            image.seek(start)


def _pictures(
    content: bytes, format: str, reading: Reading, budget: TimeBudget, depth: int = 0
) -> Iterator[Picture]:
    if format == "SVG" and depth >= _DEEPEST:
        raise PictureError(f"SVG is nested in SVG more than {_DEEPEST} deep")
    for found in READERS[format](content, reading, budget):
        if isinstance(found, Picture):
            yield found
            continue
        with open_file(found) as inner:
            if not is_picture(format_of(inner) or ""):  # An SVG may also carry fonts.
                continue
            inner_format = known_format(inner)
        yield from _pictures(found, inner_format, reading, budget, depth + 1)


def _frames(pictures: Iterator[Picture], budget: TimeBudget) -> Iterator[Frame]:
    number = 0
    for picture in _without_repeats(pictures):
        span = picture.position.span
        is_moving = bool(number and span and span[1] - span[0] < SCENE_SECONDS)
        for frame in as_shown(picture):
            with budget.stopped():
                yield frame._replace(
                    position=frame.position._replace(number=number), is_moving=is_moving
                )
            number += 1
    if not number:
        raise PictureError("the picture has no pixels")


def _without_repeats(pictures: Iterator[Picture]) -> Iterator[Picture]:
    """An animation's frame lasts until one comes that looks different."""
    held, seen = None, changes.Changes()
    try:
        for picture in pictures:
            span = picture.position.span
            is_new = not span or seen.is_new(_thumbnail(picture.pixels))
            if held and held.position.span and span and not is_new:
                longer = (held.position.span[0], span[1])
                held = held._replace(position=held.position._replace(span=longer))
                continue
            if held:
                yield held
            # The decoder draws the next frame over this one.
            held = picture._replace(pixels=picture.pixels.copy()) if span else None
            if not span:
                yield picture
    except Exception:
        if held:
            yield held
        raise
    if held:
        yield held


def _thumbnail(pixels: Image.Image) -> bytes:
    return pixels.resize((changes.SIDE,) * 2, Image.Resampling.BOX).convert("RGBA").tobytes()
