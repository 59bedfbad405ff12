"""The reader of each format. A decoder that trips over metadata is given the pixels alone."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module

import numpy as np
from PIL import IcoImagePlugin, Image

from edge.errors import PictureError
from edge.media.files import open_file
from edge.media.frame import Reading
from edge.media.images import png
from edge.media.images.jpeg_reader import read_jpeg
from edge.media.images.picture import Picture
from edge.media.images.reducing import band_factor, least_side
from edge.media.images.sandboxed import read_jpeg_xl, read_svg
from edge.media.images.with_pillow import (
    PLUGINS,
    loaded,
    looks_of,
    open_with_pillow,
    read_image,
)
from edge.media.limits import TimeBudget, check_frames, check_pixels
from edge.parallel import keep_opencv_to_one_thread

Reader = Callable[[bytes, Reading, TimeBudget], Iterator[Picture | bytes]]
"""It gives pictures, and the files that the file carries."""

_CODE_POINTS = re.compile(rb"colrnclx\0(.)\0(.)", re.DOTALL)
_METADATA_ITEM = re.compile(rb"(infe[\x02\x03]\0\0..{4,6}?)(?:Exif|mime)", re.DOTALL)
_HEAD_BYTES = 1 << 16
_SMALLEST_ICON = 32
_MOST_OPENCV_BYTES = 64 << 20


def load_readers() -> None:
    """They are otherwise imported by the first picture that needs each."""
    for plugin in PLUGINS.values():
        import_module(f"PIL.{plugin}ImagePlugin")
    import_module(f"{__package__}.with_vips")


def _png(content: bytes, reading: Reading, budget: TimeBudget) -> Iterator[Picture]:
    if not png.is_animated(content):
        return _with_vips("read_png", content, reading, budget)
    image = open_with_pillow(png.pixels_only(content), "PNG", budget)
    return read_image(image, reading, budget, png.looks_of(content))


def _with_vips(
    name: str, content: bytes, reading: Reading, budget: TimeBudget
) -> Iterator[Picture]:
    """It is slow to import."""
    yield from getattr(import_module(f"{__package__}.with_vips"), name)(content, reading, budget)


def _webp(content: bytes, reading: Reading, budget: TimeBudget) -> Iterator[Picture]:
    """Pillow decodes a still one as an animation, which takes half as long again as OpenCV."""
    image = open_with_pillow(content, "WebP", budget)
    if (
        getattr(image, "is_animated", True)
        or len(content) > _MOST_OPENCV_BYTES
        or image.mode != "RGB"
    ):
        yield from read_image(image, reading, budget)
        return
    keep_opencv_to_one_thread()
    import cv2

    size, looks = image.size, looks_of(image)
    reading.memory.reserve(8 * size[0] * size[1], size[0] * size[1])
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    if (decoded := cv2.imdecode(np.frombuffer(content, np.uint8), flags)) is None:
        raise PictureError("the picture is damaged (its WebP data)")
    if (factor := band_factor(size, least_side(size, reading))) > 1:
        decoded = cv2.resize(
            decoded, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA
        )
    yield Picture(
        Image.frombytes("RGB", decoded.shape[1::-1], decoded.data, "raw", "BGR"), size, looks
    )


def _avif(content: bytes, reading: Reading, budget: TimeBudget) -> Iterator[Picture]:
    """Its rotation is in a box of its own, so its EXIF and XMP are hidden from the decoder."""
    head = _METADATA_ITEM.sub(rb"\1skip", content[:_HEAD_BYTES])
    image = open_with_pillow(head + content[_HEAD_BYTES:], "AVIF", budget)
    looks = looks_of(image)
    if found := _CODE_POINTS.search(head):
        looks = looks._replace(code_points=(found[1][0], found[2][0]))
    return read_image(image, reading, budget, looks)


def _plain(format: str, content: bytes, reading: Reading, budget: TimeBudget) -> Iterator[Picture]:
    return read_image(open_with_pillow(content, format, budget), reading, budget)


def _icons(content: bytes, reading: Reading, budget: TimeBudget) -> Iterator[Picture | bytes]:
    """The largest and deepest first. Pillow's own reader would decode one as it opens."""
    file = open_file(content)
    file.checks.append(budget.check)
    icons = IcoImagePlugin.IcoFile(file)
    entries = icons.entry
    check_frames(len(entries))
    order = sorted(range(len(entries)), key=lambda i: (-entries[i].square, -entries[i].color_depth))
    for index in order:
        if index != order[0] and max(entries[index].dim) < _SMALLEST_ICON:
            continue
        if content.startswith(b"\x89PNG", start := entries[index].offset):
            yield content[start : png.end_of(content, start)]
        else:
            check_pixels(*(icon := icons.frame(index)).size)
            yield from loaded(icon, reading)


READERS: dict[str, Reader] = {
    "JPEG": read_jpeg,
    "PNG": _png,
    "GIF": partial(_with_vips, "read_gif"),
    "TIFF": partial(_with_vips, "read_tiff"),
    "WebP": _webp,
    "AVIF": _avif,
    "HEIC": partial(_plain, "HEIC"),
    "BMP": partial(_plain, "BMP"),
    "ICO": _icons,
    "SVG": read_svg,
    "JPEG XL": read_jpeg_xl,
}
