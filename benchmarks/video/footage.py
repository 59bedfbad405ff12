"""Footage that never stands still, made by moving over photos."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np

from edge import open_image
from harness.videos import Timed, frame_of, panning

SCENE_SECONDS = 4


def footage(
    photos: Iterable[Path], size: tuple[int, int], rate: int, grain: int = 0
) -> Iterator[Timed]:
    noise = np.random.default_rng(0).integers(0, grain + 1, (size[1] + 64, size[0], 1), np.uint8)
    pans = (panning(open_image(photo), size, SCENE_SECONDS * rate) for photo in photos)
    for number, image in enumerate(image for pan in pans for image in pan):
        if grain:
            top = number * 37 % 64
            pixels = np.minimum(np.asarray(image), 255 - grain) + noise[top : top + size[1]]
            yield number / rate, av.VideoFrame.from_ndarray(pixels, "rgb24")
        else:
            yield number / rate, frame_of(image)
