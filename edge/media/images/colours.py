"""From a file's own colours to sRGB, by its code points, ICC profile or PNG gamma."""

import io
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from edge.media.images.hdr import AS_BROWSERS, AS_PLAYERS, is_hdr, srgb_levels, tone_map
from edge.media.images.picture import Looks

_SRGB_GAMMA = 1 / 2.2
_GAMMA_TOLERANCE = 0.05
_LEVELS = np.arange(256) / 255
_LATTICE = (np.indices((6, 6, 6)).reshape(3, 36, 6).T * 51).astype(np.uint8)
# In levels of 255: the most that rounding explains, and a mean beyond any camera's or screen's.
_NO_CHANGE, _DRASTIC_CHANGE = 2, 32
_LARGEST_KEPT = 1 << 20

_Function = Callable[[Image.Image], Image.Image]


class _Conversion(NamedTuple):
    apply: _Function
    is_drastic: bool


def renderings(pixels: Image.Image, looks: Looks) -> Iterator[Image.Image]:
    """In RGB, as a browser shows it. Then, if that is very different, as other programs do.

    A profile or a gamma can be made to hide a picture from whichever program heeds it.
    """
    stored = pixels if pixels.mode == "RGB" else pixels.convert("RGB")
    profile, gamma = looks.profile, looks.gamma
    if looks.code_points and is_hdr(looks.code_points):
        for curve in (AS_BROWSERS, AS_PLAYERS):
            yield stored.filter(tone_map(looks.code_points, curve))
        yield stored
        return
    conversion = None
    if isinstance(profile, bytes) and profile:
        read = _from_profile if len(profile) < _LARGEST_KEPT else _from_profile.__wrapped__
        conversion = read(profile)
    elif gamma and abs(gamma / _SRGB_GAMMA - 1) > _GAMMA_TOLERANCE:
        conversion = _from_gamma(gamma)
    if conversion:
        yield conversion.apply(stored)
    if not conversion or conversion.is_drastic:
        yield stored


@lru_cache(maxsize=16)
def _from_profile(profile: bytes) -> _Conversion | None:
    """As in a browser, a damaged profile is ignored, and so is one for CMYK."""
    from PIL import ImageCms

    try:
        source, srgb = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
        if source.profile.xcolor_space != "GRAY":
            return _measured(ImageCms.buildTransform(source, srgb, "RGB", "RGB").apply)
        ramp = Image.frombytes("L", (256, 1), bytes(range(256)))
        shown = ImageCms.buildTransform(source, srgb, "L", "RGB").apply(ramp)
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None
    return _by_table(list(shown.getchannel("G").tobytes()))


def _from_gamma(gamma: float) -> _Conversion | None:
    coded = srgb_levels(_LEVELS ** (1 / gamma))
    return _by_table([round(255 * level) for level in coded.tolist()])


def _by_table(table: list[int]) -> _Conversion | None:
    return _measured(lambda image: image.point(table * 3))


def _measured(apply: _Function) -> _Conversion | None:
    """None if it changes nothing, as for most photos."""
    change = np.abs(np.asarray(apply(Image.fromarray(_LATTICE)), int) - _LATTICE)
    if change.max() <= _NO_CHANGE:
        return None
    return _Conversion(apply, bool(change.mean() > _DRASTIC_CHANGE))
