"""Which frames or pages of a file are judged."""

from collections.abc import Callable, Generator, Iterator

from PIL import Image

from edge.media.limits import LARGE_PIXELS, TimeBudget, check_frames, check_pixels

SPREAD_FRAMES = 8
MOST_FRAMES = 32
HELD_MS = 500
_ANIMATIONS = ("GIF", "PNG", "WEBP", "AVIF")


def chosen_frames(
    image: Image.Image, budget: TimeBudget, wait_for_turn: Callable[[], None]
) -> Generator[Image.Image, None, None]:
    """Each is loaded. First comes the one that `image` is on, which a viewer shows first."""

    def load(index: int) -> Image.Image:
        budget.check()
        if index != image.tell():
            image.seek(index)
            check_pixels(*image.size, image.format)
        if image.width * image.height > LARGE_PIXELS:
            wait_for_turn()
        image.load()
        return image

    count, first, animated = _count(image), image.tell(), image.format in _ANIMATIONS
    check_frames(count, image.width * image.height if animated else 0)
    # No browser shows an APNG's fallback, but programs that make thumbnails do.
    has_fallback = count > 1 and bool(image.info.get("default_image"))
    fallback = load(0).copy() if has_fallback and not first else None
    first = max(first, has_fallback)
    yield load(first)
    if count > 1:
        indices = (
            _of_animation(has_fallback, count, load) if animated else spread(count, MOST_FRAMES)
        )
        yield from (load(index) for index in indices if index != first)
    if fallback:
        yield fallback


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


def _of_animation(start: int, count: int, load: Callable[[int], Image.Image]) -> Iterator[int]:
    """Frames spread over it, and those that stay on the screen."""
    evenly = {start + index for index in spread(count - start, SPREAD_FRAMES)}
    held, longest = 0, 0
    for index in range(start, count):
        duration = load(index).info.get("duration", 0)
        # A long slide show must not use up all the room on its first slides.
        room = SPREAD_FRAMES + (MOST_FRAMES - 2 * SPREAD_FRAMES) * index / count
        if index in evenly:
            yield index
        elif duration >= HELD_MS and (held < room or duration >= 2 * longest):
            held, longest = held + 1, max(longest, duration)
            yield index
