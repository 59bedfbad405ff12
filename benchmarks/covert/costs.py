"""What each feature and measure takes, on one core."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import median
from typing import TypeVar

import numpy as np

from benchmarks.contenders.worker import seconds
from benchmarks.covert.stand_in import Photo
from edge import open_image
from edge.covert.features import FEATURES, sift
from edge.covert.features.grid import Pixels
from edge.covert.measures import MEASURES
from edge.covert.scorer import to_canvas
from harness.measures import print_table

Item = TypeVar("Item")


def median_ms(work: Callable[[Item], object], items: Iterable[Item]) -> float:
    return 1000 * median(seconds(partial(work, item)) for item in items)


def time_features(photos: Sequence[Photo]) -> None:
    canvases = [to_canvas(np.asarray(open_image(photo.example.path))) for photo in photos[::20]]
    words = np.concatenate([sift.sift_descriptors(one) for one in canvases[:20]])[: sift.WORDS]

    def bag(canvas: Pixels) -> object:
        return sift.bag_of_features(sift.sift_descriptors(canvas), words)

    works: dict[str, Callable[[Pixels], object]] = {sift.NAME: bag, **FEATURES, **MEASURES}
    print_table(
        ["Feature or measure", "Median ms"],
        ([name, f"{median_ms(work, canvases):.2f}"] for name, work in works.items()),
    )
