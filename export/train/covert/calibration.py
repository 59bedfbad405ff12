"""From decision values on unseen photos to probabilities and a threshold."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from edge.covert.model import CovertModel, probability
from edge.errors import EdgeVeilError
from edge.result import DECIMALS
from export.evaluate.roc import Roc
from export.train.covert.mkl import Numbers
from export.train.covert.rows import UNALTERED, Rows

# The shares of regular photos that may be above the threshold: as they are, and for each
# alteration. They are low, since new photos and harsher alterations exceed it more often.
FALSE_ALARMS = 0.004
FALSE_ALARMS_ALTERED = 0.01


class Calibration(NamedTuple):
    slope: float
    intercept: float
    limit: float
    """The threshold, as a decision value."""

    @classmethod
    def fit(cls, decisions: Numbers, rows: Rows) -> "Calibration":
        """Platt's sigmoid, for the share of covert photos that `rows` has."""
        values, labels = decisions[rows.unaltered], rows.labels[rows.unaltered]
        # Platt's soft targets keep the slope finite where the classes are separable.
        yes, no = labels.sum(), (~labels).sum()
        targets = np.where(labels, (yes + 1) / (yes + 2), 1 / (no + 2))
        # The weights make the penalty vanish. Its parameter has another name in each version.
        fitted = LogisticRegression().fit(
            np.tile(values, 2)[:, None],
            np.repeat([True, False], len(values)),
            1e6 * np.concatenate([targets, 1 - targets]),
        )
        slope = float(fitted.coef_[0, 0])
        auc = Roc(values, labels, rows.groups[rows.unaltered]).auc()
        if slope <= 0 or auc.low <= 0.5:
            raise EdgeVeilError(
                f"on photos that it had not seen, the model's AUC was {auc:.2f}, which may be "
                "chance, so none was written. Check the labels, or add groups"
            )
        limits = (
            _exceeded_by(
                decisions[(rows.alterations == alteration) & ~rows.labels],
                FALSE_ALARMS if alteration == UNALTERED else FALSE_ALARMS_ALTERED,
            )
            for alteration in set(rows.alterations[~rows.labels])
        )
        intercept = float(fitted.intercept_[0])
        # At least a probability of 0.5, since a small sample underestimates the highest score.
        return cls(slope, intercept, max(-intercept / slope, *limits))

    def probabilities(self, decisions: Numbers | float) -> Numbers:
        return probability(self.slope * decisions + self.intercept)

    def applied_to(self, model: CovertModel) -> CovertModel:
        kernels = {
            name: replace(k, coefficients=k.coefficients * self.slope, offset=k.offset * self.slope)
            for name, k in model.kernels.items()
        }
        # Rounded up, so that rounding a score cannot take it above the threshold.
        threshold = math.ceil(self.probabilities(self.limit) * 10**DECIMALS) / 10**DECIMALS
        base = self.slope * model.base + self.intercept
        return replace(model, kernels=kernels, base=base, threshold=threshold)


def _exceeded_by(values: Numbers, share: float) -> float:
    """What at most `share` of further values are expected to exceed; with too few, the highest."""
    rank = min(len(values), math.ceil((len(values) + 1) * (1 - share)))
    return float(np.sort(values)[rank - 1])
