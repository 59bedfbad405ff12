"""One pass over the pictures before training: which can be read, and which are the same."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edge.errors import PictureError
from edge.media import read_frames
from edge.terminal import say
from export.data.labelled import Labelled

Hashes = NDArray[np.int64]
"""A row for each picture: its file's hash and its perceptual hash. Zeros if it is unreadable."""

_SIDE = 32
_NEAR_BITS = 6


def hashes_of(picture: Labelled) -> tuple[int, int]:
    path = picture.path
    try:
        if not picture.can_be_opened():
            raise PictureError("it is not a file")
        greys = [_grey(frame.image) for frame in read_frames(path, _SIDE)]
        content = hashlib.sha256(Path(path).read_bytes()).digest()[:8]
    except (PictureError, OSError) as error:
        say(f"Left out {path}: {error}")
        return 0, 0
    # The coarsest 64 frequencies against their median, which resizing and compression keep.
    coarse = cv2.dct(greys[0])[:8, :8]
    perceptual = np.packbits(coarse > np.median(coarse)).tobytes()
    return int.from_bytes(content, "big", signed=True), int.from_bytes(
        perceptual, "big", signed=True
    )


def near_pairs(perceptual: NDArray[np.int64]) -> Iterator[tuple[int, int]]:
    """Enough pairs to connect all pictures whose hashes differ in at most `_NEAR_BITS` bits."""
    values, first, inverse = np.unique(perceptual, return_index=True, return_inverse=True)
    yield from ((i, int(j)) for i, j in enumerate(first[inverse]) if i != j)
    bits = values.view(np.uint64)
    # Two such hashes agree wholly in one of this many bands, so only neighbours are compared.
    bands = _NEAR_BITS + 1
    for band in range(bands):
        keys = bits & np.uint64(sum(1 << bit for bit in range(band, 64, bands)))
        order = np.argsort(keys, kind="stable")
        keys, ordered = keys[order], bits[order]
        for gap in range(1, len(order)):
            if not len(same := np.flatnonzero(keys[gap:] == keys[:-gap])):
                break
            for index in same[_few_bits(ordered[same] ^ ordered[same + gap])]:
                yield int(first[order[index]]), int(first[order[index + gap]])


def _few_bits(values: NDArray[np.uint64]) -> NDArray[np.bool_]:
    for _ in range(_NEAR_BITS):
        values = values & (values - np.uint64(1))
    few: NDArray[np.bool_] = values == 0
    return few


def _grey(image: Image.Image) -> NDArray[np.float32]:
    return np.asarray(image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BOX), np.float32)
