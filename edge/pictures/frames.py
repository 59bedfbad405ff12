"""Which frames or pages of a file are judged."""

from collections.abc import Callable, Generator, Iterator

from PIL import IcoImagePlugin, Image

from edge.pictures.limits import LARGE_PIXELS, Allowance, check_frames, check_pixels

SPREAD_FRAMES = 8
MOST_FRAMES = 32
HELD_MS = 500
_ANIMATIONS = ("GIF", "PNG", "WEBP", "AVIF")
_SMALLEST_ICON = 32


def chosen_frames(
    image: Image.Image, allowance: Allowance, wait_for_turn: Callable[[], None]
) -> Generator[Image.Image, None, None]:
    """Each is loaded. The one that a viewer shows first comes first."""

    def load(index: int | None) -> Image.Image:
        allowance.check()
        if index is not None:
            image.seek(index)
            check_pixels(*image.size, image.format)
        if image.width * image.height > LARGE_PIXELS:
            wait_for_turn()
        image.load()
        return image

    if isinstance(image, IcoImagePlugin.IcoImageFile):
        yield from (next(chosen_frames(icon, allowance, wait_for_turn)) for icon in _icons(image))
        return
    # A camera's JPEG may carry depth and gain maps as further frames, which no viewer shows.
    count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    if count == 1:
        yield load(None)
    elif image.format in _ANIMATIONS:
        check_frames(count, image.width * image.height)
        yield from _of_animation(count, bool(image.info.get("default_image")), load)
    else:
        check_frames(count)
        # A HEIC file names its main picture, which need not be its first.
        first = image.tell() if image.format == "HEIF" else 0
        yield from map(load, dict.fromkeys([first, *spread(count, MOST_FRAMES)]))


def spread(count: int, most: int) -> list[int]:
    """Indices at even steps, from the first to the last."""
    steps = max(min(count, most) - 1, 1)
    return [round(step * (count - 1) / steps) for step in range(min(count, most))]


def _of_animation(
    count: int, has_fallback: bool, load: Callable[[int], Image.Image]
) -> Iterator[Image.Image]:
    """Frames spread over it, and those that stay on the screen."""
    # No browser shows an APNG's fallback, but programs that make thumbnails do.
    fallback = load(0).copy() if has_fallback else None
    wanted = {index + has_fallback for index in spread(count - has_fallback, SPREAD_FRAMES)}
    for index in range(has_fallback, count):
        frame = load(index)
        if frame.info.get("duration", 0) >= HELD_MS and len(wanted) < MOST_FRAMES:
            wanted.add(index)
        if index in wanted:
            yield frame
    if fallback:
        yield fallback


def _icons(image: IcoImagePlugin.IcoImageFile) -> Iterator[Image.Image]:
    """The largest and deepest first. Each size may hold another picture."""
    entries = image.ico.entry
    order = sorted(range(len(entries)), key=lambda i: (-entries[i].square, -entries[i].color_depth))
    for index in order[:MOST_FRAMES]:
        if index == order[0] or max(entries[index].dim) >= _SMALLEST_ICON:
            yield image.ico.frame(index)
