"""Which frames or pages of a file are judged."""

from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

from PIL import Image, ImageFile

from edge.media.limits import TimeBudget, check_frames, check_pixels

SPREAD_FRAMES = 8
MOST_FRAMES = 32
HELD_MS = 500
_ANIMATIONS = ("GIF", "PNG", "WEBP", "AVIF")


class Chosen(NamedTuple):
    image: Image.Image
    page: int | None = None
    time: float | None = None


def chosen_frames(
    image: Image.Image, budget: TimeBudget, reserve: Callable[[int], None]
) -> Generator[Chosen, None, None]:
    """Each is loaded. First comes the one that `image` is on, which a viewer shows first.

    `reserve` is called with the number of frames before any pixels are decoded.
    """

    def load(index: int) -> Image.Image:
        budget.check()
        if index != image.tell():
            image.seek(index)
            check_pixels(*image.size, image.format)
        reserve(count)
        _load(image)
        return image

    count, first, animated = _count(image), image.tell(), image.format in _ANIMATIONS
    check_frames(count, image.width * image.height if animated else 0)
    if count == 1:
        yield Chosen(load(first))
    elif not animated:
        others = (index for index in spread(count, MOST_FRAMES) if index != first)
        yield from (Chosen(load(index), page=index + 1) for index in (first, *others))
    else:
        # No browser shows an APNG's fallback, but programs that make thumbnails do.
        start = int(bool(image.info.get("default_image")))
        fallback = load(0).copy() if start and not first else None
        first = max(first, start)
        yield Chosen(load(first), time=0.0 if first == start else None)
        for index, time in _of_animation(start, count, load):
            if index != first:
                yield Chosen(image, time=time)
        if fallback:
            yield Chosen(fallback)


def _load(image: Image.Image) -> None:
    """After an error Pillow takes the image as loaded, so a second try would pass on part of it."""
    tiles = list(getattr(image, "tile", ()))
    try:
        image.load()
    except Exception:
        if isinstance(image, ImageFile.ImageFile):
            image.tile = tiles
        raise


def _count(image: Image.Image) -> int:
    # A camera's JPEG may carry depth and gain maps as further frames, which no viewer shows.
    if image.format == "MPO":
        return 1
    try:
        return getattr(image, "n_frames", 1)
    except ValueError:
        if getattr(image, "fp", None) is not None or getattr(image, "tile", None):
            raise
        return 1  # Its caller has loaded it and closed its file, so it has only these pixels.


def spread(count: int, most: int) -> list[int]:
    """Indices at even steps, from the first to the last."""
    steps = max(min(count, most) - 1, 1)
    return [round(step * (count - 1) / steps) for step in range(min(count, most))]


def _of_animation(
    start: int, count: int, load: Callable[[int], Image.Image]
) -> Iterator[tuple[int, float]]:
    """Frames spread over it, and those that stay on the screen: each one's index and time."""
    evenly = {start + index for index in spread(count - start, SPREAD_FRAMES)}
    held, longest, elapsed = 0, 0, 0
    for index in range(start, count):
        duration = load(index).info.get("duration", 0)
        # A long slide show must not use up all the room on its first slides.
        room = SPREAD_FRAMES + (MOST_FRAMES - 2 * SPREAD_FRAMES) * index / count
        if index in evenly:
            yield index, elapsed / 1000
        elif duration >= HELD_MS and (held < room or duration >= 2 * longest):
            held, longest = held + 1, max(longest, duration)
            yield index, elapsed / 1000
        elapsed += duration
