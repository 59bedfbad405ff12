"""From a picture to the network's input. Scaling to -1..1 is the graph's job.

A float model is the reference and takes no shortcut. Any other gets reduced JPEG decoding and
a SIMD resize, which the fidelity gate checks together with its precision.
"""

import math
from collections.abc import Generator
from contextlib import closing
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edge.errors import PictureError
from edge.media.frames import Box, Source, View, views
from edge.media.limits import MAX_VIEWS
from edge.models.description import Description, Size

_HAS_SIMD_RESIZE = find_spec("cykooz_resizer") is not None

# extension/inject/evidence/tiles.js keeps to the same rule.
_LONG_RATIO = 2.5
_THINNEST_TILED = 32
_TILE_STEP = 2 / 3


def preprocess(source: Source, description: Description) -> NDArray[np.uint8]:
    """(views, H, W, 3) pixels. The first is the whole first frame, and it chooses the size."""
    size = None
    resized: list[NDArray[np.uint8]] = []
    with closing(decode(source, description)) as decoded:
        for view in decoded:
            size = size or _size_for(view, description)
            boxes = [view.reduced_box, *tiles(view.whole, size)]
            if len(resized) + len(boxes) > MAX_VIEWS:
                cause = f"the limit is {MAX_VIEWS:,} tiles in all its frames"
                raise PictureError(f"the picture is too long to judge: {cause}")
            resized += [resize(view, size, description, box) for box in boxes]
    return np.stack(resized) if len(resized) > 1 else resized[0][None]


def first_view(source: Source, description: Description) -> NDArray[np.uint8]:
    """`preprocess(source, description)[0]`, without reading the other frames or cutting tiles."""
    with closing(decode(source, description)) as decoded:
        view = next(decoded)
        return resize(view, _size_for(view, description), description, view.reduced_box)


def _size_for(view: View, description: Description) -> Size:
    left, top, right, bottom = view.whole
    return description.size_for(bottom - top, right - left)


def decode(source: Source, description: Description) -> Generator[View, None, None]:
    if description.precision == "fp32":
        return views(source)
    side = max(map(max, description.sizes))
    # Pillow has no Mitchell filter (see `resize`), so it stops while the blur is negligible.
    return views(source, side if _HAS_SIMD_RESIZE else 3 * side)


def tiles(whole: Box, size: Size) -> list[Box]:
    """Overlapping parts of a very tall or wide picture, in the shape of `size`."""
    left, top, right, bottom = whole
    short, long = sorted((right - left, bottom - top))
    if long <= _LONG_RATIO * short or short < _THINNEST_TILED:
        return []
    # A shorter tile would be enlarged into a blurred close-up, which doubles the false alarms.
    length = max(short * max(size) / min(size), max(size))
    if length >= long:
        return []
    steps = math.ceil((long - length) / (_TILE_STEP * length))
    starts = [step * (long - length) / steps for step in range(steps + 1)]
    if right - left > bottom - top:
        return [(left + at, top, min(left + at + length, right), bottom) for at in starts]
    return [(left, top + at, right, min(top + at + length, bottom)) for at in starts]


def squash(image: Image.Image, to: Size, box: Box | None = None) -> NDArray[np.uint8]:
    return np.asarray(image.resize((to.width, to.height), Image.Resampling.BILINEAR, box))


def resize(view: View, to: Size, description: Description, box: Box | None) -> NDArray[np.uint8]:
    """(H, W, 3) pixels, squashed with the antialiased bilinear filter or to the same effect."""
    size = (to.width, to.height)
    if view.image.size == size and not box:
        return np.asarray(view.image)
    if description.precision == "fp32" or not _HAS_SIMD_RESIZE:
        return squash(view.image, to, box)

    from cykooz_resizer import CropBox, FilterType, ResizeAlg, ResizeOptions, Resizer

    # Reduced decoding has averaged pixels once already. Bilinear on top of that blurs enough
    # to fail the fidelity gate; the narrower Mitchell filter adds about the missing amount.
    kernel = FilterType.mitchell if view.reduced_box else FilterType.bilinear
    crop = box and CropBox(box[0], box[1], box[2] - box[0], box[3] - box[1])
    resized = Image.new("RGB", size)
    options = ResizeOptions(resize_alg=ResizeAlg.convolution(kernel), crop_box=crop)
    Resizer().resize_pil(view.image, resized, options)
    return np.asarray(resized)
