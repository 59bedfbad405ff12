"""From a model's outputs for a picture's views to that picture's scores."""

import numpy as np

from edge.backends import Outputs
from edge.description import Description
from edge.errors import ModelError
from edge.result import Scores

DECIMALS = 6


def worst_scores(outputs: Outputs, description: Description) -> Scores:
    probabilities, labels = outputs.probabilities, description.labels
    # NaN is above no threshold, so it would pass as safe.
    if probabilities.shape[1:] != (len(labels),) or not np.isfinite(probabilities).all():
        raise ModelError("the model does not give one probability for each of its labels")
    rows = [dict(zip(labels, row, strict=True)) for row in probabilities.tolist()]

    def worst(group: tuple[str, ...]) -> float:
        highest: float = max(sum(row[label] for label in group) for row in rows)
        return round(min(float(highest), 1.0), DECIMALS)

    return Scores(worst(description.explicit_labels), worst(description.suggestive_labels))
