"""Layouts drawn with Pillow. The panel finder was tuned on these.

A photo is stretched to its box and never cropped, so that its view is the same as on its own.
"""

import string
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from edge.media.frame import Box

Photos = Sequence[Image.Image]
Colour = tuple[int, ...]


class Layout(NamedTuple):
    image: Image.Image
    boxes: list[Box]
    """Of its photos. The first is the subject's."""


def overlap(one: Box, other: Box) -> float:
    """Intersection over union."""
    width = max(0, min(one[2], other[2]) - max(one[0], other[0]))
    height = max(0, min(one[3], other[3]) - max(one[1], other[1]))
    areas = sum((box[2] - box[0]) * (box[3] - box[1]) for box in (one, other))
    return width * height / (areas - width * height)


class _Page:
    def __init__(self, size: tuple[float, float], colour: Colour, chance: Random) -> None:
        self.image = Image.new("RGB", (round(size[0]), round(size[1])), colour)
        self.draw, self.chance = ImageDraw.Draw(self.image), chance
        self.ink = "black" if sum(colour) > 380 else "white"

    def text(self, box: Box, size: int) -> None:
        left, top, right, bottom = map(round, box)
        font = ImageFont.load_default(size)
        for y in range(top, bottom - size, round(1.4 * size)):
            count = round((right - left) / size * self.chance.uniform(1.3, 1.9))
            line = "".join(self.chance.choices(string.ascii_lowercase + " " * 5, k=count))
            self.draw.text((left, y), line, self.ink, font)

    def icon(self, left: float, top: float, side: float) -> None:
        box = (left, top, left + side, top + side)
        self.draw.rounded_rectangle(
            box, side / self.chance.choice([2, 5]), _any_colour(self.chance)
        )
        self.draw.regular_polygon((left + side / 2, top + side / 2, side / 4), 5, fill="white")

    def place(self, photos: Photos, boxes: Sequence[Box], radius: int = 0) -> Layout:
        """The first photo goes in the first box. Others are used again if there are too few."""
        placed: list[Box] = []
        for index, box in enumerate(boxes):
            left, top, right, bottom = map(round, box)
            size = (right - left, bottom - top)
            mask = Image.new("L", size)
            ImageDraw.Draw(mask).rounded_rectangle((0, 0, *size), radius, 255)
            photo = photos[index and 1 + (index - 1) % (len(photos) - 1)]
            self.image.paste(photo.resize(size, Image.Resampling.BICUBIC), (left, top), mask)
            placed.append((left, max(top, 0), right, min(bottom, self.image.height)))
        return Layout(self.image, placed)


def _any_colour(chance: Random) -> Colour:
    return tuple(chance.choices(range(256), k=3))


def _mount_colour(chance: Random) -> Colour:
    return chance.choice([(0, 0, 0), (255, 255, 255), _any_colour(chance)])


def _theme(chance: Random) -> tuple[Colour, Colour]:
    """The colours of a page and of its cards."""
    light = [((255, 255, 255), (233, 233, 235)), ((240, 242, 245), (255, 255, 255))]
    return chance.choice([*light, ((0, 0, 0), (38, 38, 40)), ((24, 25, 28), (44, 47, 52))])


def mounted(photos: Photos, chance: Random, kind: str) -> Layout:
    photo, scale = photos[0], chance.uniform(1, 2.2)
    width, height = photo.width * scale, photo.height * scale
    bar, rim = chance.uniform(0.12, 0.7), chance.uniform(0.02, 0.15) * width
    bars = [(0, bar * height) * 2, (bar * width, 0) * 2]
    left, top, right, bottom = {
        "letterbox": bars[0],
        "pillarbox": bars[1],
        "border": (rim,) * 4,
        "polaroid": (rim, rim, rim, rim + height / 4),
        "meme": (0, height / 3, 0, 0),
        "nested": (3 * rim,) * 4,
    }.get(kind, chance.choice(bars))
    size = (left + width + right, top + height + bottom)
    page = _Page(size, _mount_colour(chance), chance)
    if kind == "polaroid":
        page.text((rim, top + height * 1.05, width, size[1]), round(height / 10))
    elif kind == "meme":
        page.text((10, 10, width, top - 5), round(height / 12))
    elif kind == "nested":
        for inset in (rim, 2.5 * rim):
            page.draw.rectangle(
                (inset, inset, size[0] - inset, size[1] - inset), _any_colour(chance)
            )
    elif kind == "noisy":
        noise = np.random.default_rng(chance.getrandbits(32)).normal(0, 5, page.image.size[::-1])
        noisy = (np.asarray(page.image) + noise[..., None]).clip(0, 255)
        page.image.paste(Image.fromarray(noisy.astype(np.uint8)))
    elif kind == "blurred":
        fill = ImageOps.fit(photo, page.image.size)
        page.image.paste(fill.filter(ImageFilter.GaussianBlur(max(size) / 40)))
    elif kind == "gradient":
        ramp = Image.linear_gradient("L").resize(page.image.size)
        page.image.paste(_any_colour(chance), mask=ramp)
    return page.place(photos, [(left, top, left + width, top + height)])


def phone(photos: Photos, chance: Random, kind: str, length: int = 2000) -> Layout:
    """A chat or a feed. The last photo may be cut by the screen's edge."""
    (colour, card), boxes = _theme(chance), []
    page, top = _Page((900, length), colour, chance), 220.0
    if kind == "wallpaper":
        page.image.paste(ImageOps.fit(photos[-1], page.image.size, Image.Resampling.BICUBIC))
    page.draw.rectangle((0, 0, 900, 180), card)
    page.icon(30, 70, 80)
    page.text((140, 85, 700, 150), 40)
    margin, rim = chance.choice([0, 0, 30]), chance.choice([0, 8])
    while top < length - 250:
        if kind == "feed":
            page.icon(30, top, 70)
            page.text((120, top + 15, 600, top + 65), 32)
            left, width, top = margin, 900 - 2 * margin, top + 90
        else:
            left, width = chance.choice([30, 290]), chance.randint(400, 580)
            page.draw.rounded_rectangle((left, top, left + 560, top + 130), 30, card)
            page.text((left + 25, top + 20, left + 540, top + 120), 34)
            top += 150
        box = (left, top, left + width, top + width * chance.uniform(0.65, 1.25))
        if kind != "feed" and rim:
            page.draw.rounded_rectangle((left - 8, top - 8, box[2] + 8, box[3] + 50), 30, card)
        page.text((left + 20, box[3] + 10, box[2], box[3] + 50), 28)
        boxes.append(box)
        top = box[3] + 80
    first = chance.randrange(sum(box[3] <= length for box in boxes))
    radius = 0 if kind == "feed" and not margin else 26
    return page.place(photos, [boxes[first], *boxes[:first], *boxes[first + 1 :]], radius)


def desktop(photos: Photos, chance: Random) -> Layout:
    colour, card = _theme(chance)
    page = _Page((1920, 1080), colour, chance)
    if chance.random() < 0.5:
        page.image.paste(ImageOps.fit(photos[-1], page.image.size, Image.Resampling.BICUBIC))
    left, top = chance.randint(120, 400), chance.randint(30, 150)
    page.draw.rectangle((0, 1030, 1920, 1080), card)
    for index in range(8):
        page.icon(20, 20 + 110 * index, 64)
    page.draw.rectangle((left, top, left + 1400, top + 850), colour, "grey")
    page.draw.rectangle((left, top, left + 1400, top + 60), card, "grey")
    page.text((left + 20, top + 90, left + 240, top + 800), 16)
    width = chance.randint(260, 700)
    x, y = left + 280, top + chance.choice([61, 120])
    bottom = y + width * chance.uniform(0.6, 0.95)
    page.text((x, bottom + 15, x + 760, top + 840), 16)
    beside = [(x + 820, y + at, x + 1060, y + at + 170) for at in (0, 200, 400)]
    return page.place(photos, [(x, y, x + width, bottom), *beside], chance.choice([0, 10]))


def document(photos: Photos, chance: Random) -> Layout:
    page = _Page((1240, 1754), chance.choice([(255, 255, 255), (250, 246, 236)]), chance)
    top, width = chance.randint(250, 900), chance.randint(350, 700)
    bottom = top + width * chance.uniform(0.65, 1)
    page.text((120, 120, 1120, top - 10), 22)
    page.text((140 + width, top, 1120, bottom), 22)
    page.text((120, bottom + 12, 1120, 1650), 22)
    return page.place(photos, [(120, top, 120 + width, bottom)])


def gallery(photos: Photos, chance: Random) -> Layout:
    page = _Page((1080, 2000), _theme(chance)[0], chance)
    page.text((40, 80, 700, 180), 56)
    step, gap = 1080 / chance.choice([3, 4]), chance.choice([3, 6, 16])
    tops, lefts = np.arange(240, 2000 - step, step), np.arange(gap / 2, 1080, step)
    boxes = [(x, y, x + step - gap, y + step - gap) for y in tops for x in lefts]
    return page.place(photos, chance.sample(boxes, len(boxes)))


def collage(photos: Photos, chance: Random, rows: Sequence[int], gutters: bool) -> Layout:
    """`rows` has the number of cells in each. They are columns half of the time."""
    gap = chance.choice([2, 4, 8, 14, 24]) if gutters else 0
    rim, unevenness = chance.choice([0, gap]), chance.choice([0, 0.2])
    cell = chance.randint(280, 480)
    heights = [cell * (max(rows) / count) ** 0.7 * chance.uniform(0.8, 1.1) for count in rows]
    size, tops = (cell * max(rows), round(sum(heights))), np.cumsum([0, *heights]).round()
    boxes: list[Box] = []
    for count, (top, bottom) in zip(rows, pairwise(tops), strict=True):
        inner = (at + chance.uniform(-unevenness, unevenness) for at in range(1, count))
        for left, right in pairwise(round(at * size[0] / count) for at in (0, *inner, count)):
            boxes.append((left + rim, top + rim, right + rim - gap, bottom + rim - gap))
    size = (size[0] + 2 * rim - gap, size[1] + 2 * rim - gap)
    if chance.random() < 0.5:
        size, boxes = size[::-1], [(box[1], box[0], box[3], box[2]) for box in boxes]
    page = _Page(size, _mount_colour(chance), chance)
    return page.place(photos, chance.sample(boxes, len(boxes)))


Maker = Callable[[Photos, Random], Layout]
_MOUNTS = "letterbox pillarbox border polaroid meme nested noisy blurred gradient"
_GRIDS = {"pair": [2], "2x2": [2, 2], "3x3": [3, 3, 3], "1+2": [1, 2], "2+3": [2, 3], "1+3": [1, 3]}

DRAWN: dict[str, dict[str, Maker]] = {
    "bars": {kind: partial(mounted, kind=kind) for kind in _MOUNTS.split()},
    "screenshots": {
        **{kind: partial(phone, kind=kind) for kind in ("chat", "feed", "wallpaper")},
        "desktop": desktop,
        "document": document,
        "gallery": gallery,
    },
    "gutters": {name: partial(collage, rows=rows, gutters=True) for name, rows in _GRIDS.items()},
    "no gutters": {
        name: partial(collage, rows=rows, gutters=False) for name, rows in _GRIDS.items()
    },
}
