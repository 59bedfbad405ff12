"""Setting a model's thresholds from validation scores, for stated rates of false alarms."""

import math
from dataclasses import replace

import numpy as np

from edge.models import Description
from edge.result import DECIMALS
from export.evaluate.roc import Mask, Numbers

Rates = dict[str, float]
"""By strictness."""

_MOST_FLAGGED = 0.1


def calibrated(
    description: Description, rates: Rates, positives: Mask, nsfw: Numbers
) -> Description:
    """`positives` are the explicit and the suggestive pictures."""
    thresholds = {
        strictness: threshold_for(rate, nsfw[~positives], nsfw[positives])
        for strictness, rate in rates.items()
    }
    return replace(description, thresholds=thresholds)


def why_not_calibrate(rates: Rates | None, flagged: Mask) -> str | None:
    """For a correction, from which held-out harmless pictures the default model flags.

    Thresholds set on pictures that were picked for their high scores would let most nudity pass.
    """
    if rates is None:
        return "--false-alarms calibrates others, if the harmless pictures are a fair sample"
    if len(flagged) < (needed := pictures_needed(min(rates.values()))):
        return f"these rates need {needed:,} held-out harmless pictures, not {len(flagged):,}"
    if flagged.mean() > _MOST_FLAGGED:
        return f"it flags {flagged.mean():.0%} of the harmless pictures, so they are no fair sample"
    return None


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
