"""The paper's measures of a classifier, with intervals that allow for groups of alike photos."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Mask = NDArray[np.bool_]
Groups = NDArray[np.intp]

_RESAMPLES = 1000


class Estimate(NamedTuple):
    """With its 95% interval."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


class Roc:
    def __init__(self, scores: Numbers, labels: Mask, groups: Groups) -> None:
        self._ranks = np.unique(-scores, return_inverse=True)[1]
        self._labels, self._groups = labels, groups

    def curve(self, weights: Numbers | None = None) -> tuple[Numbers, Numbers]:
        """False alarms and recall, from (0, 0) to (1, 1)."""
        weights = np.ones(len(self._ranks)) if weights is None else weights
        false, true = (
            np.bincount(self._ranks + 1, weights * members).cumsum()
            for members in (~self._labels, self._labels)
        )
        return false / false[-1], true / true[-1]

    def area(self, weights: Numbers) -> float:
        false, true = self.curve(weights)
        return float((np.diff(false) * (true[1:] + true[:-1])).sum() / 2)

    def auc(self) -> Estimate:
        return bootstrap(self.area, self._labels, self._groups)

    def one_minus_eer(self) -> Estimate:
        def accuracy(weights: Numbers) -> float:
            false, true = self.curve(weights)
            return float(np.interp(1, false + true, true))

        return bootstrap(accuracy, self._labels, self._groups)

    def recall_at(self, false_alarms: float) -> Estimate:
        """At the lowest threshold that keeps to that rate."""

        def recall(weights: Numbers) -> float:
            false, true = self.curve(weights)
            return float(true[false <= false_alarms + 1e-12][-1])

        return bootstrap(recall, self._labels, self._groups)


def rate(hits: Mask, groups: Groups) -> Estimate:
    estimate = bootstrap(lambda w: float(np.average(hits, weights=w)), np.ones_like(hits), groups)
    # With no hit, or no miss, every resample is the same, so the rule of three gives the bound.
    margin = min(1.0, 3 / len(set(groups)))
    if not hits.any():
        return estimate._replace(high=margin)
    return estimate._replace(low=1 - margin) if hits.all() else estimate


def bootstrap(measure: Callable[[Numbers], float], labels: Mask, groups: Groups) -> Estimate:
    """Resamples whole groups: those with a positive among themselves, and the rest likewise."""
    numbers = np.unique(groups, return_inverse=True)[1]
    positive = np.bincount(numbers, labels) > 0
    strata = [np.flatnonzero(members) for members in (positive, ~positive)]
    random, values = np.random.default_rng(0), []
    for _ in range(_RESAMPLES):
        drawn = np.concatenate([random.choice(one, len(one)) for one in strata if len(one)])
        weights = np.bincount(drawn, minlength=len(positive))[numbers].astype(float)
        if labels.all() or weights[~labels].any():
            values.append(measure(weights))
    return Estimate(measure(np.ones(len(labels))), *map(float, np.percentile(values, [2.5, 97.5])))
