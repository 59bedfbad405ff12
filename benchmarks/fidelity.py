"""The fidelity gate for the default settings: python -m benchmarks.fidelity PHOTOS..."""

from pathlib import Path

import typer

from edge import Classifier
from export.verify.fidelity import BORDERLINE, measure_fidelity
from harness.fidelity import COPIES, nsfw_scores, row
from harness.measures import photos_in, print_table

COLUMNS = ["Borderline", "Signed drift", "Absolute drift", "Detections", "Lost", "Gained", "Gate"]


def borderline_photos(reference: Classifier, folders: list[Path]) -> list[Path]:
    files = photos_in(folders)
    scores = nsfw_scores(reference, files)
    return [file for file, score in zip(files, scores, strict=True) if score > BORDERLINE]


def main(
    photos: list[Path],
    model: Path | None = None,
    engine: Path | None = None,
    second_opinion: bool = True,
) -> None:
    """Compare the default settings with the float model. Exits with 1 unless all rows pass.

    --model or --engine names another form of the default model to compare.
    """
    first_alone = Classifier(precision="fp32", covert=False, second_opinion=False)
    reference = Classifier(precision="fp32", covert=False, second_opinion=second_opinion)
    candidate = Classifier(model, engine=engine, covert=False, second_opinion=second_opinion)
    borderline = borderline_photos(first_alone, photos)
    results = {}
    for name, make in COPIES.items():
        copies = [make(photo) for photo in borderline]
        before, after = nsfw_scores(reference, copies), nsfw_scores(candidate, copies)
        results[name] = measure_fidelity(before, after)
    print_table(["Photos", *COLUMNS], ([name, *row(result)] for name, result in results.items()))
    raise typer.Exit(any(result.outcome != "passed" for result in results.values()))


if __name__ == "__main__":
    typer.run(main)
