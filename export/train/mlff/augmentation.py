"""From a file to the pixels of one training step."""

from contextlib import closing
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edge.media import read_frames, squash
from edge.models import Description, Size
from export.data.alterations import ALTERATIONS, cropped
from export.train.mlff.recipes import Recipe

_PAPER_MARGIN = 256 / 227
_ALTERED = 0.3


def augmented(
    path: str, description: Description, recipe: Recipe, random: Random
) -> NDArray[np.uint8]:
    with closing(read_frames(path, 2 * max(map(max, description.sizes)))) as found:
        image = next(found).image
        pixels = _AUGMENTATIONS[recipe.augmentation](image, description, random)
    return pixels[:, ::-1] if random.random() < 0.5 else pixels


def _random_crop(image: Image.Image, description: Description, random: Random) -> NDArray[np.uint8]:
    """Section 3.2: a random 227 x 227 of 256 x 256, or the same share at another size."""
    size = description.size_for(image.height, image.width)
    whole = Size(*(round(side * _PAPER_MARGIN) for side in size))
    top, left = (random.randint(0, outer - side) for outer, side in zip(whole, size, strict=True))
    return squash(image, whole)[top : top + size.height, left : left + size.width]


def _random_quality(
    image: Image.Image, description: Description, random: Random
) -> NDArray[np.uint8]:
    """Classes often come from different sources, so all get the same changes of quality."""
    if random.random() < _ALTERED:
        image = random.choice(list(ALTERATIONS.values()))(image, random)
    else:
        shape = image.width / image.height * 1.2 ** random.uniform(-1, 1)
        image = cropped(image, shape, random.uniform(0.8, 1), (random.random(), random.random()))
    return squash(image, description.size_for(image.height, image.width))


_AUGMENTATIONS = {"crop": _random_crop, "quality": _random_quality}
