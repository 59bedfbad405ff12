"""The fidelity gate for the default settings: python -m benchmarks.fidelity PHOTOS..."""

from collections.abc import Callable, Iterable
from pathlib import Path

import typer
from PIL import Image, ImageOps

from benchmarks.measures import photos_in, print_table
from benchmarks.rig.encoding import encoded
from edge import Classifier, open_image
from edge.pictures import Source
from export.fidelity import BORDERLINE, Fidelity, measure_fidelity
from export.photo_set import cropped, mirrored

COLUMNS = ["Borderline", "Signed drift", "Absolute drift", "Detections", "Lost", "Gained", "Gate"]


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


def borderline_photos(reference: Classifier, folders: list[Path]) -> list[Path]:
    files = photos_in(folders)
    scores = nsfw_scores(reference, files)
    return [file for file, score in zip(files, scores, strict=True) if score > BORDERLINE]


def row(result: Fidelity) -> list[object]:
    drifts = (f"{result.signed_drift:+.3f}", f"{result.absolute_drift:.3f}")
    return [result.pictures, *drifts, result.detections, result.lost, result.gained, result.outcome]


def main(photos: list[Path], model: Path | None = None, engine: Path | None = None) -> None:
    """Compare the default settings with the float model. Exits with 1 unless all rows pass.

    --model or --engine names another form of the default model to compare.
    """
    reference = Classifier(precision="fp32", covert=False)
    candidate = Classifier(model, engine=engine, covert=False)
    borderline = borderline_photos(reference, photos)
    results = {}
    for name, make in COPIES.items():
        copies = [make(photo) for photo in borderline]
        before, after = nsfw_scores(reference, copies), nsfw_scores(candidate, copies)
        results[name] = measure_fidelity(before, after)
    print_table(["Photos", *COLUMNS], ([name, *row(result)] for name, result in results.items()))
    raise typer.Exit(any(result.outcome != "passed" for result in results.values()))


if __name__ == "__main__":
    typer.run(main)
