"""Where one picture's time goes."""

import time
from pathlib import Path

import numpy as np

from edge import Classifier
from edge.media import read_frames
from edge.media.panels import find_panels
from edge.media.resizing import least_side, resize
from harness.measures import percentiles_ms, print_table


def time_stages(files: list[Path], rounds: int) -> None:
    classifier = Classifier()
    classifier.warm_up()
    assert classifier.covert
    description, clocks = classifier.description, []
    for file in files * rounds:
        start = time.perf_counter()
        frames = read_frames(file, least_side(description))
        frame = next(frames)
        decoded = time.perf_counter()
        pixels = resize(frame, description.sizes[0], description, frame.reduced_box)
        resized = time.perf_counter()
        find_panels(frame, pixels)
        searched = time.perf_counter()
        outputs = classifier.backend.start(pixels[None], alone=True)()
        run = time.perf_counter()
        classifier.covert.score([classifier.covert.describe(pixels)], outputs.levels)
        clocks.append((start, decoded, resized, searched, run, time.perf_counter()))
    names = ("Read and decode", "Resize", "Look for panels", "Network", "Covert score")
    stages = zip(names, np.diff(clocks).T, strict=True)
    print_table(
        ["Stage, milliseconds", "Median", "p95", "p99"],
        ([name, *percentiles_ms(seconds)] for name, seconds in stages),
    )
