"""From frames to views, which are the network's input. Scaling to -1..1 is the graph's job.

A float model is the reference and takes no shortcut. Any other gets reduced JPEG decoding and
a SIMD resize, which the fidelity gate checks together with its precision.
"""

from collections.abc import Generator
from contextlib import closing
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edge.errors import PictureError
from edge.media.frame import Box, Frame, Position
from edge.media.frames import read_frames
from edge.media.limits import MAX_VIEWS
from edge.media.memory import Reservation
from edge.media.panels import find_panels
from edge.media.sources import Source
from edge.models.description import Description, Size

_HAS_SIMD_RESIZE = find_spec("cykooz_resizer") is not None


class Place(NamedTuple):
    """Where in its source a view is."""

    position: Position = Position()
    box: Box | None = None
    """In the pixels of the upright frame at its full size. None is the whole frame."""


class View(NamedTuple):
    pixels: NDArray[np.uint8]
    """(H, W, 3), at one of the model's sizes."""
    place: Place


_FIRST = Place()


def read_views(
    source: Source, description: Description, memory: Reservation | None = None
) -> Generator[View, None, None]:
    """Each frame whole, and then its tiles, lazily. The first frame chooses the size for all."""
    size, count = None, 0
    with closing(frames_for(source, description, memory)) as found:
        for frame in found:
            size = size or _size_for(frame.whole, description)
            pixels = resize(frame, size, description, frame.reduced_box)
            boxes = find_panels(frame, pixels)
            if (count := count + 1 + len(boxes)) > MAX_VIEWS:
                cause = f"the limit is {MAX_VIEWS:,} tiles in all its frames"
                raise PictureError(f"the picture is too long to judge: {cause}")
            yield View(pixels, Place(frame.position))
            for box in boxes:
                place = Place(frame.position, _mapped(box, frame.whole, (0, 0, *frame.size)))
                yield View(resize(frame, size, description, box), place)


def read_view(source: Source, description: Description, place: Place = _FIRST) -> NDArray[np.uint8]:
    """One view's pixels, for any model. By default it is the whole first frame."""
    with closing(frames_for(source, description)) as found:
        frame = next(one for one in found if one.position.number == place.position.number)
        box = _mapped(place.box, (0, 0, *frame.size), frame.whole) if place.box else None
        size = _size_for(box or frame.whole, description)
        return resize(frame, size, description, box or frame.reduced_box)


def frames_for(
    source: Source, description: Description, memory: Reservation | None = None
) -> Generator[Frame, None, None]:
    """Reduced as far as this model allows."""
    if description.precision == "fp32":
        return read_frames(source, None, memory)
    side = max(map(max, description.sizes))
    # Pillow has no Mitchell filter (see `resize`), so it stops while the blur is negligible.
    return read_frames(source, side if _HAS_SIMD_RESIZE else 3 * side, memory)


def _size_for(box: Box, description: Description) -> Size:
    left, top, right, bottom = box
    return description.size_for(bottom - top, right - left)


def _mapped(box: Box, old: Box, new: Box) -> Box:
    """The part of `new` that `box` is of `old`."""
    left, right = np.interp(box[::2], old[::2], new[::2]).tolist()
    top, bottom = np.interp(box[1::2], old[1::2], new[1::2]).tolist()
    return left, top, right, bottom


def squash(image: Image.Image, to: Size, box: Box | None = None) -> NDArray[np.uint8]:
    return np.asarray(image.resize((to.width, to.height), Image.Resampling.BILINEAR, box))


def resize(frame: Frame, to: Size, description: Description, box: Box | None) -> NDArray[np.uint8]:
    """(H, W, 3) pixels, squashed with the antialiased bilinear filter or to the same effect."""
    size = (to.width, to.height)
    if frame.image.size == size and not box:
        return np.asarray(frame.image)
    if description.precision == "fp32" or not _HAS_SIMD_RESIZE:
        return squash(frame.image, to, box)

    from cykooz_resizer import CropBox, FilterType, ResizeAlg, ResizeOptions, Resizer

    # Reduced decoding has averaged pixels once already. Bilinear on top of that blurs enough
    # to fail the fidelity gate; the narrower Mitchell filter adds about the missing amount.
    kernel = FilterType.mitchell if frame.reduced_box else FilterType.bilinear
    crop = box and CropBox(box[0], box[1], box[2] - box[0], box[3] - box[1])
    resized = Image.new("RGB", size)
    options = ResizeOptions(resize_alg=ResizeAlg.convolution(kernel), crop_box=crop)
    Resizer().resize_pil(frame.image, resized, options)
    return np.asarray(resized)
