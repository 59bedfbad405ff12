"""False alarms by strictness: python -m benchmarks.false_alarms HARMLESS_PHOTOS..."""

from pathlib import Path
from typing import get_args

import typer
from PIL import Image, ImageOps

from benchmarks.measures import photos_in, print_table
from edge import Classifier, open_image
from edge.policy import Strictness

_PANORAMA = 4


def panorama(photo: Path) -> Image.Image:
    """A band across its middle."""
    image = open_image(photo)
    return ImageOps.fit(image, (image.width, image.width // _PANORAMA))


def main(folders: list[Path], panoramas: bool = False) -> None:
    """Count the pictures that the network flags in each folder, by default and in float.

    --panoramas cuts each to 4:1 first, so that it is judged in tiles.
    """
    rows = []
    for classifier in (Classifier(covert=False), Classifier(precision="fp32", covert=False)):
        description = classifier.description
        policies = [classifier.policy_for(level) for level in get_args(Strictness)]
        for folder in folders:
            photos = photos_in([folder])
            results = classifier.classify_many(map(panorama, photos) if panoramas else photos)
            scores = [result.scores for result in results if result.scores]
            counts = [sum(policy.decide(one)[1] for one in scores) for policy in policies]
            cells = [f"{count / len(scores):.1%} ({count})" for count in counts]
            rows.append([folder.name, len(scores), description.precision, *cells])
    print_table(["Photos", "Count", "Precision", *get_args(Strictness)], rows)


if __name__ == "__main__":
    typer.run(main)
