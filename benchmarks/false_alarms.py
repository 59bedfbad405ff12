"""False alarms by strictness: python -m benchmarks.false_alarms HARMLESS_PHOTOS..."""

from pathlib import Path
from typing import get_args

import typer

from edge import Classifier, Options
from edge.options import Strictness
from harness.measures import photos_in, print_table


def main(folders: list[Path]) -> None:
    """Count the pictures that the network flags in each folder, by default and in float."""
    rows = []
    for classifier in (Classifier(covert=False), Classifier(precision="fp32", covert=False)):
        description = classifier.description
        policies = [
            classifier.policy_for(Options(strictness=level)) for level in get_args(Strictness)
        ]
        for folder in folders:
            scores = [r.scores for r in classifier.classify_many(photos_in([folder])) if r.scores]
            counts = [sum(policy.decide(one)[1] for one in scores) for policy in policies]
            cells = [f"{count / len(scores):.1%} ({count})" for count in counts]
            rows.append([folder.name, len(scores), description.precision, *cells])
    print_table(["Photos", "Count", "Precision", *get_args(Strictness)], rows)


if __name__ == "__main__":
    typer.run(main)
