"""Altered copies of a photo, which keep a classifier from learning the wrong thing.

Fixed cameras' frames are wide, small, soft, grey and compressed more often than other photos are.
Both classes get the same random alterations, so that none of those tells them apart.
"""

import io
from collections.abc import Callable
from random import Random

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from edge.covert.features import SIDE

# Blur and compression in a much larger picture would vanish when it is brought to `SIDE`.
_LARGE = round(1.7 * SIDE)
MIXED = "mixed"

Alteration = Callable[[Image.Image, Random], Image.Image]


def _reframed(photo: Image.Image, random: Random, shape: float | None = None) -> Image.Image:
    place = (random.random(), random.random())
    photo = cropped(photo, shape or photo.width / photo.height, random.uniform(0.85, 1), place)
    return ImageOps.mirror(photo) if random.random() < 0.5 else photo


def _wide(photo: Image.Image, random: Random) -> Image.Image:
    return _reframed(photo, random, random.uniform(1.6, 2.5))


def _small(photo: Image.Image, random: Random) -> Image.Image:
    return shrunk(_reframed(photo, random), round(SIDE * 2 ** random.uniform(-1.5, 0.2)))


def _grey(photo: Image.Image, random: Random) -> Image.Image:
    return grey(_reframed(photo, random))


def _compressed(photo: Image.Image, random: Random) -> Image.Image:
    return compressed(shrunk(_reframed(photo, random), _LARGE), random.randint(5, 25))


def _mixed(photo: Image.Image, random: Random) -> Image.Image:
    """Most of the others at once, and sometimes blurred or darkened."""
    wide, small, colourless, heavily = (random.random() < 0.7 for _ in range(4))
    photo = _wide(photo, random) if wide else _reframed(photo, random, random.uniform(0.6, 1.5))
    photo = shrunk(photo, round(SIDE * 2 ** random.uniform(-1, 0.5)) if small else _LARGE)
    if not small and random.random() < 0.6:
        photo = photo.filter(ImageFilter.GaussianBlur(random.uniform(0.4, 1.6)))
    photo = grey(photo) if colourless else ImageEnhance.Color(photo).enhance(random.uniform(0.4, 1))
    if random.random() < 0.25:
        photo = ImageEnhance.Brightness(photo).enhance(random.uniform(0.4, 1.2))
    return compressed(photo, random.randint(8, 40) if heavily else random.randint(50, 95))


# Cached features go by these names, so a changed alteration needs a new one.
ALTERATIONS: dict[str, Alteration] = {
    "wide": _wide,
    "small": _small,
    "grey": _grey,
    "compressed": _compressed,
    MIXED: _mixed,
}


def cropped(
    photo: Image.Image, shape: float, zoom: float = 1, place: tuple[float, float] = (0.5, 0.5)
) -> Image.Image:
    """`zoom` times the largest part whose width over its height is `shape`."""
    width = max(1, round(zoom * min(photo.width, photo.height * shape)))
    height = max(1, round(zoom * min(photo.height, photo.width / shape)))
    left, top = round((photo.width - width) * place[0]), round((photo.height - height) * place[1])
    return photo.crop((left, top, left + width, top + height))


def shrunk(photo: Image.Image, long_side: int) -> Image.Image:
    photo = photo.copy()
    photo.thumbnail((long_side, long_side), Image.Resampling.LANCZOS)
    return photo


def grey(photo: Image.Image) -> Image.Image:
    return photo.convert("L").convert("RGB")


def compressed(photo: Image.Image, quality: int) -> Image.Image:
    file = io.BytesIO()
    photo.save(file, "JPEG", quality=quality)
    return Image.open(file).convert("RGB")
