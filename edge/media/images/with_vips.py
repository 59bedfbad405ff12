"""PNG, GIF and TIFF, read by libvips.

Rows are fetched from the loader itself. So libvips starts no thread, which a fork would lose,
keeps nothing in its cache, and writes no temporary file.
"""

import re
import struct
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pyvips
from numpy.typing import NDArray
from PIL import Image

from edge.errors import PictureError
from edge.media.frame import Position, Reading
from edge.media.images import png, tiff
from edge.media.images.depth import top_bits, unused_bits
from edge.media.images.picture import Looks, Picture, page_position, shown_seconds
from edge.media.images.reducing import band_factor, in_bands, least_side
from edge.media.images.with_pillow import read_tiff_page
from edge.media.limits import ENDS_EARLY, TimeBudget, check_frames, check_pixels

_COLOURS = {"b-w": 1, "grey16": 1, "srgb": 3, "rgb": 3, "rgb16": 3, "cmyk": 4}
_MODES = {1: "L", 3: "RGB", 4: "CMYK"}
# FFmpeg 5 ends the file after each frame that it pipes.
_END_BEFORE_FRAME = re.compile(rb"\0;(?=!\xf9\x04.{4}\0,)", re.DOTALL)
_SAMPLES = {"uchar": np.uint8, "ushort": np.uint16}


def read_png(content: bytes, reading: Reading, budget: TimeBudget) -> Iterator[Picture]:
    if content[12:16] != b"IHDR" or len(content) < 24:
        raise PictureError("its PNG header is damaged, or of a rare kind")
    check_pixels(*struct.unpack(">II", content[16:24]))
    looks = png.looks_of(content)
    try:
        yield from _still(partial(_load, "pngload_source", content), looks, reading, budget)
    except pyvips.Error:
        mended = png.with_right_checksum(content, budget)
        try:
            yield from _still(partial(_load, "pngload_source", mended), looks, reading, budget)
        except pyvips.Error as error:
            raise PictureError("the picture is damaged (its PNG header or rows)") from error


def read_tiff(content: bytes, reading: Reading, budget: TimeBudget) -> Iterator[Picture]:
    count, pixels = tiff.count_pages(content), 0
    for index in range(count):
        load = partial(_load, "tiffload_source", content, page=index, fail_on="error")
        position = page_position(index, count)
        try:
            image = load()
            if image.format not in _SAMPLES or image.interpretation not in _COLOURS:
                raise pyvips.Error("another kind of samples")
            turn = image.get("orientation") if image.get_typeof("orientation") else 1
            profile = image.get_typeof("icc-profile-data") and image.get("icc-profile-data")
            looks = Looks((turn,), profile or None)
            pictures = list(_still(load, looks, reading, budget, image))
        except pyvips.Error:  # Pillow has other codecs, such as Zstandard and LZMA, and Lab.
            pictures = read_tiff_page(content, index, reading, budget)
        check_frames(count, pixels := pixels + pictures[0].size[0] * pictures[0].size[1])
        yield from (picture._replace(position=position) for picture in pictures)


def read_gif(content: bytes, reading: Reading, budget: TimeBudget) -> Iterator[Picture]:
    """As in a browser, an animation that is cut off plays as far as it goes."""
    screen = [max(side, 1) for side in struct.unpack("<HH", content[6:10].ljust(4, b"\1"))]
    check_pixels(screen[0], screen[1])
    # libvips lists every frame as it opens. Each begins with these bytes, which pixels seldom are.
    check_frames(content.count(b"\0,") // 10)
    content = _END_BEFORE_FRAME.sub(b"\0", content)
    try:
        strip = _load("gifload_source", content, n=-1)
        size = (strip.width, strip.get_page_height())
        count = strip.height // size[1]
        check_pixels(*size)
        check_frames(count, count * max(size[0] * size[1], screen[0] * screen[1]))
        reading.memory.reserve(len(content) + 20 * size[0] * size[1], strip.width * strip.height)
        rows, factor = _Rows(strip, budget), band_factor(size, least_side(size, reading))
        times = accumulate(map(shown_seconds, strip.get("delay")), initial=0.0)
        for index, span in enumerate(pairwise(times)):
            rows.first = index * size[1]
            position = Position(span=span, progress=index / count) if count > 1 else Position()
            yield Picture(in_bands(size, factor, rows), size, position=position)
    except pyvips.Error as error:
        is_whole = content.rstrip(b"\0").endswith(b"\0;")
        raise PictureError(
            "the picture is damaged (a GIF frame)" if is_whole else ENDS_EARLY
        ) from error


def _load(loader: str, content: bytes, **options: object) -> pyvips.Image:
    """The caller must keep `content` for as long as the image, since libvips does not."""
    source = pyvips.Source.new_from_memory(content)
    options = {"access": "sequential", "fail_on": "truncated"} | options
    return pyvips.Operation.call(loader, source, **options)


def _still(
    load: Callable[[], pyvips.Image],
    looks: Looks,
    reading: Reading,
    budget: TimeBudget,
    loaded: pyvips.Image | None = None,
) -> Iterator[Picture]:
    image = load() if loaded is None else loaded
    size = (image.width, image.height)
    check_pixels(*size)
    factor, pixels = band_factor(size, least_side(size, reading)), size[0] * size[1]
    # An interlaced PNG is held whole in the decoder, and so is a TIFF of one strip.
    is_held = image.get_typeof("interlaced") or image.get_typeof("n-pages")
    held = pixels * image.bands * (1 + (image.format != "uchar")) * bool(is_held)
    reading.memory.reserve(held + 12 * pixels // factor**2, pixels)
    rows = _Rows(image, budget)
    yield Picture(in_bands(size, factor, rows), size, looks)
    if unused := unused_bits(rows.highest):
        yield Picture(in_bands(size, factor, _Rows(load(), budget, unused)), size, looks)


class _Rows:
    def __init__(self, image: pyvips.Image, budget: TimeBudget, unused_bits: int = 0) -> None:
        self._image, self._region = image, pyvips.Region.new(image)
        self._width, self._bands, self._type = image.width, image.bands, _SAMPLES[image.format]
        self._colours = min(_COLOURS[image.interpretation], image.bands)
        self._budget, self._unused_bits = budget, unused_bits
        self.first = 0
        """The row at which the frame begins, in an animation's strip of frames."""
        self.highest = 0
        """Of the 16-bit colour samples so far."""

    def __call__(self, top: int, bottom: int) -> Image.Image:
        self._budget.check()
        size, colours = (self._width, bottom - top), self._colours
        fetched = self._region.fetch(0, self.first + top, *size)
        samples: NDArray[Any] = np.frombuffer(fetched, self._type)
        samples = samples.reshape(size[1], size[0], self._bands)
        if self._type is np.uint16:
            self.highest = max(self.highest, int(samples[..., :colours].max()))
            samples = top_bits(samples, self._unused_bits)
        if (colours, self._bands) == (3, 4):
            return Image.frombytes("RGBA", size, samples.data)
        band = Image.frombytes(
            _MODES[colours], size, np.ascontiguousarray(samples[..., :colours]).data
        )
        if self._bands > colours:
            band = band.convert("RGB")
            band.putalpha(Image.fromarray(samples[..., colours]))
        return band
