"""Altered copies of a photo, which keep a classifier from learning the wrong thing.

Fixed cameras' frames are wide, small, soft, grey and compressed more often than other photos are.
Both classes get the same random alterations, so that none of those tells them apart.
"""

import io
import math
from collections.abc import Callable
from random import Random

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

# Blur and compression in a much larger picture would vanish when it is shrunk to 224 px.
_LARGE = 381
COMPRESSED, MIXED = "compressed", "mixed"

Alteration = Callable[[Image.Image, Random], Image.Image]


def log_uniform(random: Random, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def _reframed(photo: Image.Image, random: Random, shape: float | None = None) -> Image.Image:
    place = (random.random(), random.random())
    photo = cropped(photo, shape or photo.width / photo.height, random.uniform(0.85, 1), place)
    if random.random() < 0.12:
        bar = random.uniform(0.05, 0.25)
        sides = random.choice([(round(bar * photo.width), 0), (0, round(bar * photo.height))])
        photo = ImageOps.expand(photo, sides)
    return ImageOps.mirror(photo) if random.random() < 0.5 else photo


def _wide(photo: Image.Image, random: Random) -> Image.Image:
    return _reframed(photo, random, log_uniform(random, 1.6, random.choice([2.5, 6])))


def _small(photo: Image.Image, random: Random) -> Image.Image:
    return shrunk(_reframed(photo, random), round(log_uniform(random, 56, 256)))


def _grey(photo: Image.Image, random: Random) -> Image.Image:
    photo = _reframed(photo, random)
    if random.random() < 0.4:  # Faded instead.
        return ImageEnhance.Contrast(photo).enhance(random.uniform(0.35, 0.8))
    return grey(photo)


def _compressed(photo: Image.Image, random: Random) -> Image.Image:
    return _ruined(shrunk(_reframed(photo, random), _LARGE), random, 25)


def _ruined(photo: Image.Image, random: Random, best: int) -> Image.Image:
    if random.random() < 0.35:
        return compressed(photo, round(log_uniform(random, 1, best)) - 1, "WEBP")
    return compressed(photo, round(log_uniform(random, 2, best)))


def _mixed(photo: Image.Image, random: Random) -> Image.Image:
    """Most of the others at once, and sometimes blurred or darkened."""
    wide, small, colourless, heavily = (random.random() < 0.7 for _ in range(4))
    shape = random.uniform(1.6, 2.5) if wide else random.uniform(0.6, 1.5)
    side = round(log_uniform(random, 112, 320)) if small else _LARGE
    photo = shrunk(_reframed(photo, random, shape), side)
    if not small and random.random() < 0.6:
        photo = photo.filter(ImageFilter.GaussianBlur(random.uniform(0.4, 1.6)))
    photo = ImageEnhance.Color(photo).enhance(0 if colourless else random.uniform(0.4, 1))
    if random.random() < 0.3:
        enhancer = random.choice([ImageEnhance.Brightness, ImageEnhance.Contrast])
        photo = enhancer(photo).enhance(random.uniform(0.4, 1.2))
    if heavily and random.random() < 0.3:
        return _ruined(photo, random, 25)
    return compressed(photo, random.randint(10, 40) if heavily else random.randint(50, 95))


# Cached features go by these names, so a changed alteration needs a new one.
ALTERATIONS: dict[str, Alteration] = {
    "wide": _wide,
    "small": _small,
    "grey or faded": _grey,
    COMPRESSED: _compressed,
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


def compressed(photo: Image.Image, quality: int, format: str = "JPEG") -> Image.Image:
    file = io.BytesIO()
    photo.save(file, format, quality=quality)
    return Image.open(file).convert("RGB")
