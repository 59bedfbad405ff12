"""Setting a model's thresholds from validation scores, for stated rates of false alarms."""

import math
from dataclasses import replace

import numpy as np

from edge.models import Description
from edge.result import DECIMALS
from export.evaluate.roc import Mask, Numbers

Rates = dict[str, float]
"""By strictness."""


def calibrated(
    description: Description, rates: Rates, positives: Mask, nsfw: Numbers
) -> Description:
    """`positives` are the explicit and the suggestive pictures."""
    thresholds = {
        strictness: threshold_for(rate, nsfw[~positives], nsfw[positives])
        for strictness, rate in rates.items()
    }
    return replace(description, thresholds=thresholds)


def pictures_needed(rate: float) -> int:
    return math.ceil(1 / rate - 1e-9) - 1


def threshold_for(rate: float, negatives: Numbers, positives: Numbers) -> float:
    """A new negative beats the kth highest of n with probability k / (n + 1): at most `rate`.

    With too few for that, it lies halfway from the highest to the next positive above it.
    """
    falling = np.sort(negatives)[::-1]
    rank = math.floor(rate * (len(falling) + 1) + 1e-9)
    value = float(falling[max(rank, 1) - 1])
    if rank == 0 and (positives > value).any():
        value = (value + float(positives[positives > value].min())) / 2
    # A score must exceed it, and none exceeds 1.
    return round(min(value, 1 - 10**-DECIMALS), DECIMALS)
