"""How fast the host could feed a GPU that took no time: python -m benchmarks.host PHOTOS"""

import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
import typer
from numpy.typing import NDArray

from edge import Classifier
from edge.backends import Outputs, Pending
from edge.media import Source, read_view
from edge.parallel import keep_opencv_to_one_thread
from harness.measures import photos_in, print_table

_FILES = 200


def _without_network(covert: bool, sample: Path) -> Classifier:
    """Its back end is a fake, which gives every picture the `sample`'s outputs at once."""
    classifier = Classifier(covert=covert, second_opinion=False)
    outputs = classifier.backend.start(read_view(sample, classifier.description)[None])()

    def start(pixels: NDArray[np.uint8], *, alone: bool = False) -> Pending[Outputs]:
        return lambda: Outputs(*(one.repeat(len(pixels), axis=0) for one in outputs))

    patch.object(classifier.backend, "start", start).start()
    return classifier


def _timed(classifier: Classifier, sources: list[Source]) -> tuple[float, float]:
    """Pictures a second, and microseconds a picture in the one thread that takes the results."""
    start, busy = time.perf_counter(), time.thread_time()
    assert all(result.status == "ok" for result in classifier.classify_many(sources))
    count = len(sources)
    return count / (time.perf_counter() - start), 1e6 * (time.thread_time() - busy) / count


def main(folders: list[Path], rounds: int = 5, count: int = 1_000) -> None:
    keep_opencv_to_one_thread()
    photos = photos_in(folders)[:_FILES]
    classifiers = [_without_network(covert, photos[0]) for covert in (True, False)]
    frames = [read_view(photo, classifiers[0].description) for photo in photos]
    kinds: dict[str, list[Source]] = {"Photos": [*photos], "Ready frames": [*frames]}
    rows = []
    for name, sources in kinds.items():
        many = list(islice(cycle(sources), count))
        runs = [[_timed(one, many) for one in classifiers] for _ in range(rounds + 1)][1:]
        (rate, serial), (bare_rate, bare_serial) = np.median(runs, axis=0)
        ratio = median(with_it[0] / without[0] for with_it, without in runs)
        rates, serials = f"{rate:.0f}, {bare_rate:.0f}", f"{serial:.0f}, {bare_serial:.0f}"
        rows.append([name, rates, f"{ratio:.2f}", serials])
    titles = ["A second: with the covert score, without", "Ratio", "Microseconds in the caller"]
    print_table(["", *titles], rows)


if __name__ == "__main__":
    typer.run(main)
