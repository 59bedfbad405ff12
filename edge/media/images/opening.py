"""Telling a file's format by its content, and opening it without decoding it yet."""

import os
import re
import struct
from collections.abc import Generator, Iterator
from contextlib import nullcontext
from importlib import import_module
from importlib.util import find_spec

from PIL import ExifTags, IcoImagePlugin, Image, ImageFile

from edge.errors import PictureError
from edge.media import sandbox
from edge.media.files import WatchedFile, open_file
from edge.media.images import jpeg_xl
from edge.media.images.pixel_limit import without_pillows_limit
from edge.media.images.sampling import MOST_FRAMES
from edge.media.limits import MAX_BYTES, TOO_MANY_BYTES, TimeBudget, check_frames, check_pixels
from edge.media.memory import Reservation

Openable = str | os.PathLike[str] | bytes | Image.Image

# The allowed formats. Pillow knows many more, some of which start other programs.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "GIF": rb"GIF8[79]a",
    "WebP": rb"RIFF....WEBP",
    "AVIF": rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,8}avi[fs])",
    "BMP": rb"BM",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "ICO": rb"\0\0\x01\0(?!ftyp)",
    "HEIC": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
}
_FORMAT = re.compile(b"|".join(b"(%s)" % one for one in _SIGNATURES.values()), re.DOTALL)
_SVG = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(?:<[?!].*?)?<(?:\w+:)?svg\b", re.DOTALL)
_EXTENT = re.compile(rb"ispe\0{4}(.{8})", re.DOTALL)
_HEAD_BYTES = 1 << 16
_PLUGINS = {"WebP": "WebP"} | {
    name: name.title() for name in ("JPEG", "PNG", "GIF", "AVIF", "BMP", "TIFF")
}
_EXTRAS = {"HEIC": "pillow_heif", "JPEG XL": "pillow_jxl", "SVG": "resvg_py"}
# Each scan of a progressive JPEG goes over the whole picture, and may be only a few bytes long.
_PROGRESSIVE_BLOCK = 1 << 12
_DEEPEST_SVG = 3
_SMALLEST_ICON = 32
_SVG_BYTES = 64 << 20  # What its process usually takes.


def opened(
    source: Openable, budget: TimeBudget, memory: Reservation
) -> Generator[Image.Image, None, None]:
    """The picture; each size of an icon; an SVG's drawing and each picture that it carries."""
    if isinstance(source, Image.Image):
        check_pixels(*source.size, "JPEG")  # The higher limit: it is open already.
        start = source.tell()
        try:
            yield source
        finally:
            if source.tell() != start:
                source.seek(start)
        return
    with open_file(source) as file:
        yield from _opened(file, known_format(file), budget, memory, depth=0)


def reopen_jpeg(file: WatchedFile, budget: TimeBudget) -> Image.Image:
    """A decoded JPEG cannot be asked for another scale."""
    file.seek(0)
    return _open_with_pillow(file, "JPEG", budget)


def known_format(file: WatchedFile) -> str:
    """Raises `PictureError` for a file that need not be read any further."""
    if (format := _format_of(file)) is None:
        *most, last = [*_SIGNATURES, "SVG"]
        unknown = f"it is not a {', '.join(most)} or {last} picture"
        raise PictureError(unknown if file.size else "the file is empty")
    if file.size > MAX_BYTES:
        raise PictureError(TOO_MANY_BYTES)
    return format


def load_readers() -> None:
    """They are otherwise imported by the first picture that needs each."""
    for plugin in (*_PLUGINS.values(), "Mpo"):
        import_module(f"PIL.{plugin}ImagePlugin")


def _format_of(file: WatchedFile) -> str | None:
    match = _FORMAT.match(file.read(64))
    file.seek(0)
    if match and match.lastindex:
        return list(_SIGNATURES)[match.lastindex - 1]
    text = file.read(_HEAD_BYTES).replace(b"\0", b"")  # It may be UTF-16.
    file.seek(0)
    return "SVG" if _SVG.match(text) and b"<!doctype html" not in text[:256].lower() else None


def _opened(
    file: WatchedFile, format: str, budget: TimeBudget, memory: Reservation, depth: int
) -> Generator[Image.Image, None, None]:
    if format in _EXTRAS and not find_spec(_EXTRAS[format]):
        raise PictureError(f'reading {format} needs the extra "formats": pip install ".[formats]"')
    if format == "JPEG XL":
        parts = jpeg_xl.decode(file.read(), budget, memory)
    elif format == "SVG":
        if depth >= _DEEPEST_SVG:
            raise PictureError(f"SVG is nested in SVG more than {_DEEPEST_SVG} deep")
        memory.reserve(_SVG_BYTES)
        parts = sandbox.draw_svg(file, budget)
    elif format == "ICO":
        yield from _icons(file, budget)
        return
    else:
        yield _open_with_pillow(file, format, budget)
        return
    for part in parts:
        with open_file(part) as inner:
            if inner_format := _format_of(inner):  # An SVG may also carry fonts.
                yield from _opened(inner, inner_format, budget, memory, depth + 1)


def _icons(file: WatchedFile, budget: TimeBudget) -> Iterator[Image.Image]:
    """The largest and deepest first. Pillow's own reader would decode one as it opens."""
    file.checks.append(budget.check)
    icons = IcoImagePlugin.IcoFile(file)
    entries = icons.entry
    if not entries:
        raise PictureError("the picture has no pixels")
    order = sorted(range(len(entries)), key=lambda i: (-entries[i].square, -entries[i].color_depth))
    for index in order[:MOST_FRAMES]:
        if index == order[0] or max(entries[index].dim) >= _SMALLEST_ICON:
            icon = icons.frame(index)
            check_pixels(*icon.size)
            yield icon


def _open_with_pillow(file: WatchedFile, format: str, budget: TimeBudget) -> Image.Image:
    """Not by `Image.open`, whose limit on pixels can only be changed for the whole program."""
    if format == "HEIC":
        reader = import_module("pillow_heif").HeifImageFile
    else:
        import_module(f"PIL.{_PLUGINS[format]}ImagePlugin")
        reader = Image.OPEN[format.upper()][0]
    file.checks.append(budget.check)
    try:
        with without_pillows_limit() if format == "JPEG" else nullcontext():
            image: ImageFile.ImageFile = reader(file, None)
    except (SyntaxError, IndexError, TypeError, struct.error) as error:
        file.seek(0)
        if format in ("AVIF", "HEIC"):  # Their libraries take a size past their limit for damage.
            for extent in _EXTENT.finditer(file.read(_HEAD_BYTES)):
                width, height = struct.unpack(">II", extent[1])
                check_pixels(width, height, "HEIF" if format == "HEIC" else None)
        raise PictureError(f"its {format} header is damaged, or of a rare kind") from error
    check_pixels(*image.size, image.format)
    if format in ("GIF", "TIFF"):  # Their frames are counted by reading through them.
        file.checks.append(lambda: check_frames(image.tell()))
    tags = getattr(image, "tag_v2", {})
    if tags.get(ExifTags.Base.NewSubfileType, 0) & 1 and ExifTags.Base.SubIFDs in tags:
        raise PictureError(
            "it is a raw photo or a layered TIFF, of which only a preview can be read"
        )
    if "progressive" in image.info:
        image.decodermaxblock = _PROGRESSIVE_BLOCK
    return image
