"""What the second opinion and the covert score cost: python -m benchmarks.costs FOLDER..."""

import time
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from PIL import Image, ImageOps

from edge import Classifier, open_image
from harness.encoding import encoded
from harness.measures import photos_in, print_table

_AVATAR = (48, 48)


def time_costs(sets: dict[str, list[bytes]], rounds: int) -> None:
    """The classifiers take turns, so that a noisy machine slows them alike."""
    ways = [Classifier(), Classifier(second_opinion=False), Classifier(covert=False)]
    rows = []
    for name, files in sets.items():
        for classifier in ways:  # This also loads the second opinion, for one core and for all.
            results = list(classifier.classify_many(files))
            list(map(classifier.classify, files))
        views = np.mean([len(list(ways[0].scorer.read_views(file))) for file in files])
        second = np.mean([result.decided_by == "second_opinion" for result in results])
        seconds = np.zeros((2, len(ways)))
        for turn in range(rounds):
            for index in np.roll(range(len(ways)), turn):
                start = time.perf_counter()
                list(map(ways[index].classify, files))
                middle = time.perf_counter()
                list(ways[index].classify_many(files))
                seconds[:, index] += middle - start, time.perf_counter() - middle
        for call, (every, *others) in zip(("classify", "classify_many"), seconds, strict=True):
            mean = f"{1000 * every / rounds / len(files):.1f}"
            ratios = (f"{every / other:.2f}" for other in others)
            rows.append([name, f"{views:.1f}", f"{second:.0%}", call, mean, *ratios])
    header = ["Files", "Views", "Second opinion decided", "Call", "Mean ms"]
    print_table([*header, "Over no second opinion", "Over no covert score"], rows)


def main(folders: list[Path], rounds: Annotated[int, typer.Option(min=1)] = 3) -> None:
    """Each folder, and the first as square avatars. benchmarks.layouts writes screenshots."""
    sets = {one.name: [file.read_bytes() for file in photos_in([one])] for one in folders}
    photos = map(open_image, sets[folders[0].name])
    avatars = (ImageOps.fit(photo, _AVATAR, Image.Resampling.LANCZOS) for photo in photos)
    time_costs(sets | {"avatars": [encoded(one, "JPEG", quality=85) for one in avatars]}, rounds)


if __name__ == "__main__":
    typer.run(main)
