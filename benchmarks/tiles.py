"""What tiles find and what they cost: python -m benchmarks.tiles HARMLESS_PHOTOS..."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import typer
from PIL import Image, ImageOps

from edge import Classifier, open_image
from harness.fidelity import nsfw_scores
from harness.measures import photos_in, print_table

_SAMPLES = 300
_IN_A_FEED = 6
_WIDTH, _GAP = 384, 30
_BAND_RATIO = 4


def feed(photos: list[Path]) -> Image.Image:
    """One below another, as in a long screenshot."""
    images = [ImageOps.contain(open_image(photo), (_WIDTH, 9 * _WIDTH)) for photo in photos]
    page = Image.new("RGB", (_WIDTH, sum(image.height + _GAP for image in images)), "white")
    top = 0
    for image in images:
        page.paste(image, (0, top))
        top += image.height + _GAP
    return page


def band(photo: Path) -> Image.Image:
    image = open_image(photo)
    return ImageOps.fit(image, (image.width, image.width // _BAND_RATIO))


def main(folders: list[Path]) -> None:
    """The photos that are wrongly flagged on their own stand in for explicit ones."""
    classifier, chance = Classifier(covert=False), Random(0)
    photos, threshold = photos_in(folders), classifier.policy.threshold
    scores = dict(zip(photos, nsfw_scores(classifier, photos), strict=True))
    flagged = [photo for photo in photos if scores[photo] > threshold]
    passed = [photo for photo in photos if scores[photo] <= threshold]

    def among_others(photo: Path) -> Image.Image:
        return feed(chance.sample([photo, *chance.sample(passed, _IN_A_FEED - 1)], _IN_A_FEED))

    kinds: list[tuple[str, list[Path], Callable[[Path], Image.Image]]] = [
        ("A feed of six, one of them flagged on its own", flagged, among_others),
        ("A feed of six that pass", chance.choices(passed, k=_SAMPLES), among_others),
        ("A 4:1 band across a photo that passes", chance.choices(passed, k=_SAMPLES), band),
    ]
    size, rows = classifier.description.sizes[0], []
    for name, chosen, make in kinds:
        long = [make(photo) for photo in chosen]
        squashed = [
            one.resize((size.width, size.height), Image.Resampling.BILINEAR) for one in long
        ]
        found = (nsfw_scores(classifier, images) for images in (squashed, long))
        shares = [f"{sum(one > threshold for one in way) / len(way):.0%}" for way in found]
        rows.append([name, len(long), *shares])
    print_table(["Flagged", "Count", "Squashed whole", "With tiles"], rows)


if __name__ == "__main__":
    typer.run(main)
