"""From a model's outputs for a picture's views to that picture's scores."""

import numpy as np

from edge.backends import Outputs
from edge.errors import ModelError
from edge.models.description import Description
from edge.result import DECIMALS, Scores

Classes = dict[str, float]


def view_scores(outputs: Outputs, description: Description) -> list[tuple[Scores, Classes]]:
    probabilities, labels = outputs.probabilities, description.labels
    # NaN is above no threshold, so it would pass as safe.
    if probabilities.shape[1:] != (len(labels),) or not np.isfinite(probabilities).all():
        raise ModelError("the model does not give one probability for each of its labels")

    def scored(row: Classes) -> tuple[Scores, Classes]:
        explicit, suggestive = (
            round(min(float(sum(row[label] for label in group)), 1.0), DECIMALS)
            for group in (description.explicit_labels, description.suggestive_labels)
        )
        return Scores(explicit, suggestive), {k: round(v, DECIMALS) for k, v in row.items()}

    return [scored(dict(zip(labels, row, strict=True))) for row in probabilities.tolist()]


def worst_scores(outputs: Outputs, description: Description) -> Scores:
    return max((scores for scores, _ in view_scores(outputs, description)), key=lambda s: s.nsfw)
