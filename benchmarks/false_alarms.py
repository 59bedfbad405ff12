"""False alarms by strictness: python -m benchmarks.false_alarms HARMLESS_PHOTOS..."""

from pathlib import Path
from typing import get_args

import typer

from edge import Classifier, Options
from edge.options import Strictness
from export.train.default_head.examples import is_for_training
from harness.measures import photos_in, print_table

_SETTINGS = {
    "default": Options(),
    "fp32": Options(precision="fp32"),
    "no second opinion": Options(second_opinion=False),
}


def main(folders: list[Path]) -> None:
    """Count the flagged pictures in each folder, among those that trained nothing."""
    rows = []
    for name, options in _SETTINGS.items():
        classifier = Classifier(options, covert=False)
        policies = [
            classifier.policy_for(Options(strictness=level)) for level in get_args(Strictness)
        ]
        for folder in folders:
            photos = [photo for photo in photos_in([folder]) if not is_for_training(photo)]
            scores = [result.scores for result in classifier.classify_many(photos) if result.scores]
            counts = [sum(policy.decide(one)[1] for one in scores) for policy in policies]
            cells = [f"{count / len(scores):.1%} ({count})" for count in counts]
            rows.append([folder.name, len(scores), name, *cells])
    print_table(["Photos", "Count", "Settings", *get_args(Strictness)], rows)


if __name__ == "__main__":
    typer.run(main)
