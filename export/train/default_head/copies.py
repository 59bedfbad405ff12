"""Copies of a sharp photo: some as sharp as it is, and some spoilt as the web spoils them."""

from random import Random

from PIL import Image, ImageFilter, ImageOps

from export.data.alterations import compressed, cropped, log_uniform

_FILTERS = tuple(Image.Resampling[name] for name in ("LANCZOS", "BICUBIC", "BILINEAR", "BOX"))


def reframed(photo: Image.Image, random: Random) -> Image.Image:
    shape = random.choice([photo.width / photo.height, 1])
    photo = cropped(photo, shape, random.uniform(0.9, 1), (random.random(), random.random()))
    return ImageOps.mirror(photo)


def spoilt(photo: Image.Image, random: Random) -> Image.Image:
    spoil = random.choices([_shrunk, _blurred, _recompressed], [5, 2, 1])[0]
    return spoil(photo, random)


def _shrunk(photo: Image.Image, random: Random) -> Image.Image:
    side = round(log_uniform(random, 24, 260))
    photo = ImageOps.contain(photo, (side, side), random.choice(_FILTERS))
    if random.random() < 0.75:
        photo = compressed(photo, random.randint(50, 95), random.choice(["JPEG"] * 3 + ["WEBP"]))
    return ImageOps.scale(photo, 3) if random.random() < 0.15 else photo


def _blurred(photo: Image.Image, random: Random) -> Image.Image:
    radius = log_uniform(random, 0.7, 6) * max(photo.size) / 384
    photo = photo.filter(ImageFilter.GaussianBlur(radius))
    return compressed(photo, random.randint(60, 95)) if random.random() < 0.5 else photo


def _recompressed(photo: Image.Image, random: Random) -> Image.Image:
    return compressed(photo, random.randint(8, 50), random.choice(["JPEG", "WEBP"]))
