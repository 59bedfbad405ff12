"""JPEG, WebP, AVIF, HEIC, BMP, icons, animated PNG and the caller's own images, read by Pillow."""

import math
import re
import struct
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from importlib import import_module

import numpy as np
from PIL import ExifTags, Image, ImageFile

from edge.errors import PictureError
from edge.media.files import open_file
from edge.media.frame import Position, Reading
from edge.media.images.depth import top_bits, unused_bits
from edge.media.images.orientation import orientations
from edge.media.images.picture import Looks, Picture, page_position, shown_seconds
from edge.media.images.pixel_limit import without_pillows_limit
from edge.media.images.reducing import band_factor, in_bands, least_side
from edge.media.limits import TimeBudget, check_frames, check_pixels

PLUGINS = {"WebP": "WebP"} | {name: name.title() for name in ("JPEG", "PNG", "AVIF", "BMP", "TIFF")}
_ANIMATIONS = ("GIF", "PNG", "WEBP", "AVIF")
_EXTENT = re.compile(rb"ispe\0{4}(.{8})", re.DOTALL)
_HEAD_BYTES = 1 << 16
# Each scan of a progressive JPEG goes over the whole picture, and may be only a few bytes long.
_PROGRESSIVE_BLOCK = 1 << 12
# What a decoder needs at its peak, where that is more than the 4 bytes of a pixel in Pillow.
_DECODER_BYTES = {"AVIF": 9, "HEIF": 7, "TIFF": 8, "WEBP": 16}
_PROGRESSIVE_BYTES = 4
_ANIMATION_BYTES = 12


def open_with_pillow(content: bytes, format: str, budget: TimeBudget) -> ImageFile.ImageFile:
    """Not by `Image.open`, whose limit on pixels can only be changed for the whole program."""
    if format == "HEIC":
        reader = import_module("pillow_heif").HeifImageFile
    else:
        plugin = import_module(f"PIL.{PLUGINS[format]}ImagePlugin")
        # The registered reader of JPEG would also parse a camera's index of further pictures.
        reader = plugin.JpegImageFile if format == "JPEG" else Image.OPEN[format.upper()][0]
    file = open_file(content)
    file.checks.append(budget.check)
    try:
        with without_pillows_limit() if format == "JPEG" else nullcontext():
            image: ImageFile.ImageFile = reader(file, None)
    except (SyntaxError, IndexError, TypeError, struct.error) as error:
        if format in ("AVIF", "HEIC"):  # Their libraries take a size past their limit for damage.
            for extent in _EXTENT.finditer(content, 0, _HEAD_BYTES):
                width, height = struct.unpack(">II", extent[1])
                check_pixels(width, height, "HEIF" if format == "HEIC" else None)
        raise HeaderError(f"its {format} header is damaged, or of a rare kind") from error
    check_pixels(*image.size, image.format)
    if "progressive" in image.info:
        image.decodermaxblock = _PROGRESSIVE_BLOCK
    return image


class HeaderError(PictureError):
    """The same pixels may be readable without the file's metadata."""


def read_image(
    image: Image.Image, reading: Reading, budget: TimeBudget, looks: Looks | None = None
) -> Iterator[Picture]:
    """Every frame or page. First comes the one that `image` is on, which a viewer shows first."""

    def load(index: int, position: Position) -> Iterator[Picture]:
        budget.check()
        if index != image.tell():
            image.seek(index)
            check_pixels(*image.size, image.format)
        return (one._replace(position=position) for one in loaded(image, reading, looks, count))

    count, first = _count(image), image.tell()
    check_frames(count, count * image.width * image.height)
    if count == 1:
        yield from load(first, Position())
    elif image.format not in _ANIMATIONS:
        for index in (first, *(index for index in range(count) if index != first)):
            yield from load(index, page_position(index, count))
    else:
        # No browser shows an APNG's fallback, but programs that make thumbnails do.
        start = int(bool(image.info.get("default_image")))
        if first > start:
            yield from load(first, Position())
        fallback = (
            [one._replace(pixels=one.pixels.copy()) for one in load(0, Position())] if start else []
        )
        time = 0.0
        for index in range(start, count):
            picture = next(load(index, Position()))
            span = (time, time := time + shown_seconds(image.info.get("duration", 0)))
            yield picture._replace(position=Position(span=span, progress=index / count))
        yield from fallback


def read_tiff_page(
    content: bytes, index: int, reading: Reading, budget: TimeBudget
) -> list[Picture]:
    image = open_with_pillow(content, "TIFF", budget)
    image.seek(index)
    check_pixels(*image.size)
    return list(loaded(image, reading))


def loaded(
    image: Image.Image, reading: Reading, looks: Looks | None = None, frames: int = 1
) -> Iterator[Picture]:
    """The frame that `image` is on, of a file that has so many."""
    factor = band_factor(image.size, least_side(image.size, reading))
    reserve(image, image.size, reading, factor, frames)
    _load(image)
    looks = looks or looks_of(image)
    unused = unused_bits(int(np.asarray(image).max())) if image.mode.startswith("I;16") else 0
    for shift in dict.fromkeys((_bits_beyond(image), unused or _bits_beyond(image))):
        if factor == 1:
            pixels = _eight_bit(image, image, shift)
        else:
            pixels = in_bands(image.size, factor, partial(_rows, image, shift))
        yield Picture(pixels, image.size, looks)


def reserve(
    image: Image.Image, stored: tuple[int, int], reading: Reading, factor: int = 1, frames: int = 1
) -> None:
    pixels = image.width * image.height
    amount = pixels * (_DECODER_BYTES.get(str(image.format), 4) + _ANIMATION_BYTES * (frames > 1))
    # A progressive JPEG is held whole in the decoder, however small it comes out.
    amount += math.prod(stored) * _PROGRESSIVE_BYTES * ("progressive" in image.info)
    amount += 4 * (1 if image.mode == "RGB" else 3) * pixels // factor**2
    reading.memory.reserve(amount, max(pixels, math.prod(stored)) * frames)


def looks_of(image: Image.Image) -> Looks:
    info, turns = image.info, Looks().orientations
    exif, xmp = (one if isinstance(one := info.get(key), bytes) else b"" for key in ("exif", "xmp"))
    if image.format == "WEBP":
        turns = orientations(ignored=exif, xmp=xmp)
    elif image.format != "HEIF":  # Its library has turned it.
        turns = orientations(exif, xmp=b"" if image.format in ("AVIF", "TIFF") else xmp)
    colours = info.get("nclx_profile")
    return Looks(
        turns,
        info.get("icc_profile"),
        None if "srgb" in info else info.get("gamma"),
        colours and (colours["color_primaries"], colours["transfer_characteristics"]),
    )


def _rows(image: Image.Image, unused: int, top: int, bottom: int) -> Image.Image:
    return _eight_bit(image.crop((0, top, image.width, bottom)), image, unused)


def _eight_bit(pixels: Image.Image, frame: Image.Image, unused: int) -> Image.Image:
    """`pixels` are `frame`, which has the metadata, or some rows of it."""
    if pixels.mode in ("I", "F"):  # A wrong guess at their range would give a blank picture.
        raise PictureError("pictures with 32-bit or signed samples are not supported")
    if pixels.mode.startswith("I;16"):  # Pillow's conversion would clip it to white.
        levels = top_bits(samples := np.asarray(pixels), unused)
        is_inverted = getattr(frame, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation) == 0
        grey = Image.fromarray(~levels if is_inverted else levels)
        if "transparency" not in frame.info:
            return grey
        pixels = grey.convert("RGBA")
        pixels.putalpha(Image.fromarray(samples != frame.info["transparency"]))
    if pixels.has_transparency_data:
        return pixels if pixels.mode == "RGBA" else pixels.convert("RGBA")
    if pixels.mode in ("L", "RGB", "CMYK"):
        return pixels
    return pixels.convert("L" if pixels.mode == "1" else "RGB")


def _bits_beyond(image: Image.Image) -> int:
    """Those of 16 that a TIFF says it does not have."""
    bits: int = getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample, (16,))[0]
    return 16 - bits if 8 < bits < 16 else 0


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
