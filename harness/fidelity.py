"""The copies of photos that the fidelity gate is checked on, and their scores."""

from collections.abc import Callable, Iterable
from pathlib import Path

import typer
from PIL import Image, ImageOps

from edge import Classifier, open_image
from edge.media import Source
from export.verify.fidelity import Fidelity
from export.verify.photo_set import cropped, mirrored
from harness.encoding import encoded


def enlarged(photo: Path, long_side: int) -> bytes:
    """A JPEG large enough for reduced decoding."""
    image = ImageOps.contain(open_image(photo), (long_side, long_side), Image.Resampling.LANCZOS)
    return encoded(image, "JPEG", quality=90)


COPIES: dict[str, Callable[[Path], Source]] = {
    "As they are": lambda photo: photo,
    "Mirrored": mirrored,
    "Cropped": cropped,
    "Enlarged to 640 px": lambda photo: enlarged(photo, 640),
    "Enlarged to 800 px": lambda photo: enlarged(photo, 800),
    "Enlarged to 1,080 px": lambda photo: enlarged(photo, 1080),
    "Enlarged to 1,600 px": lambda photo: enlarged(photo, 1600),
    "Enlarged to 4,000 px": lambda photo: enlarged(photo, 4000),
}


def nsfw_scores(classifier: Classifier, sources: Iterable[Source]) -> list[float]:
    scores = []
    for result in classifier.classify_many(sources):
        if result.scores is None:
            raise typer.BadParameter(f"{result.path}: {result.error}")
        scores.append(result.scores.nsfw)
    return scores


def row(result: Fidelity) -> list[object]:
    drifts = (f"{result.signed_drift:+.3f}", f"{result.absolute_drift:.3f}")
    return [result.pictures, *drifts, result.detections, result.lost, result.gained, result.outcome]
