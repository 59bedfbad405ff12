"""From a part of a frame to a network's input. Scaling to -1..1 is the graph's job.

A float model is the reference and takes no shortcut. Any other gets reduced JPEG decoding and
a SIMD resize, which the fidelity gate checks together with its precision.
"""

from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edge.media.frame import Box, Frame
from edge.models.description import Description, Size

_HAS_SIMD_RESIZE = find_spec("cykooz_resizer") is not None


def least_side(description: Description) -> int | None:
    """How far decoding may reduce a picture for this model. None is not at all."""
    if description.precision == "fp32":
        return None
    side = max(map(max, description.sizes))
    # Pillow has no Mitchell filter (see `resize`), so it stops while the blur is negligible.
    return side if _HAS_SIMD_RESIZE else 3 * side


def squash(image: Image.Image, to: Size) -> NDArray[np.uint8]:
    return np.asarray(image.resize((to.width, to.height), Image.Resampling.BILINEAR))


def resize(frame: Frame, to: Size, description: Description, box: Box | None) -> NDArray[np.uint8]:
    """(H, W, 3) pixels, squashed with the model's antialiased filter or to the same effect."""
    size, is_bicubic = (to.width, to.height), description.resize == "squash-bicubic"
    if frame.image.size == size and not box:
        return np.asarray(frame.image)
    if description.precision == "fp32" or not _HAS_SIMD_RESIZE:
        exact = Image.Resampling.BICUBIC if is_bicubic else Image.Resampling.BILINEAR
        return np.asarray(frame.image.resize(size, exact, box))

    from cykooz_resizer import CropBox, FilterType, ResizeAlg, ResizeOptions, Resizer

    # Reduced decoding has averaged pixels once already. Bilinear on top of that blurs enough
    # to fail the fidelity gate; the narrower Mitchell filter adds about the missing amount.
    linear = FilterType.mitchell if frame.reduced_box else FilterType.bilinear
    kernel = FilterType.catmull_rom if is_bicubic else linear
    crop = box and CropBox(box[0], box[1], box[2] - box[0], box[3] - box[1])
    resized = Image.new("RGB", size)
    options = ResizeOptions(resize_alg=ResizeAlg.convolution(kernel), crop_box=crop)
    Resizer().resize_pil(frame.image, resized, options)
    return np.asarray(resized)
