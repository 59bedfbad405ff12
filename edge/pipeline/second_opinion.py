"""Asking a slower network where the first is in doubt, and joining the two answers."""

import math
from collections.abc import Mapping

from edge.models.description import Description

DOUBT = (0.2, 0.98)
"""Of the nsfw score. Outside this range the first network decides alone."""

# Float probabilities round to 0 and 1, whose logits would outweigh any other.
_LEAST = 1e-6

Probabilities = Mapping[str, float]


def is_in_doubt(nsfw: float) -> bool:
    return DOUBT[0] <= nsfw <= DOUBT[1]


def joined(
    first: Probabilities, second: Probabilities, models: tuple[Description, Description]
) -> dict[str, float]:
    """The first model's classes, such that the nsfw score's logit is the mean of both networks'.

    Within the nsfw classes, and within the others, the shares are the mean of both networks' if
    they have the same classes, and otherwise the first's.
    """
    ours, theirs = (set(one.explicit_labels + one.suggestive_labels) for one in models)
    odds = _odds(first, ours) * _odds(second, theirs)
    nsfw = 1 - 1 / (1 + math.sqrt(odds))
    voters = [first, second] if ours == theirs and first.keys() == second.keys() else [first]
    result = dict.fromkeys(first, 0.0)
    for labels, total in ((ours, nsfw), (first.keys() - ours, 1 - nsfw)):
        for voter in voters:
            weights = {label: voter[label] + _LEAST**2 for label in sorted(labels)}
            scale = total / sum(weights.values()) / len(voters)
            for label, weight in weights.items():
                result[label] += weight * scale
    return result


def _odds(probabilities: Probabilities, nsfw_labels: set[str]) -> float:
    nsfw = sum(value for label, value in probabilities.items() if label in nsfw_labels)
    nsfw = min(max(nsfw, _LEAST), 1 - _LEAST)
    return nsfw / (1 - nsfw)
