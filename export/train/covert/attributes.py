"""Labels and classifiers for the attributes of section 3.3."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import RidgeClassifier

from edge.covert.attributes import ATTRIBUTES, Attribute
from edge.covert.features.grid import Pixels, Vector, to_grey
from edge.covert.quantised import Codes, LinearClassifier
from edge.result import Scores
from export.train.covert.kernels import Matrix
from export.train.covert.rows import Mask, Rows
from export.verify.fidelity import BORDERLINE

CUES = "cues"
# Yes is above the median photo.
_MEASURED = ("colour richness", "brightness", "saturation", "contrast", "background")
# Yes is above `BORDERLINE`. They say what the network takes a photo for, not what it is.
_SCORED = ("human dressing", "pornographic")
MIN_GROUPS = 10


def cues(canvas: Pixels, scores: Scores) -> Vector:
    """What labels are derived from where the user gives none: `_MEASURED`, then `_SCORED`."""
    grey = to_grey(canvas)
    red, green, blue = canvas.reshape(-1, 3).T.astype(np.float32)
    opposed = np.stack([red - green, (red + green) / 2 - blue])
    # Hasler and Suesstrunk's colourfulness.
    richness = np.linalg.norm(opposed.std(axis=1)) + 0.3 * np.linalg.norm(opposed.mean(axis=1))
    saturation = cv2.cvtColor(canvas, cv2.COLOR_RGB2HSV)[..., 1].mean()
    detail, rim = np.abs(cv2.Laplacian(grey, cv2.CV_32F)), len(grey) // 4
    clutter = detail.sum() - detail[rim:-rim, rim:-rim].sum()
    measured = [richness, grey.mean(), saturation, grey.std(), clutter]
    return np.array([*measured, scores.suggestive, scores.explicit], np.float32)


def labels_of(rows: Rows) -> dict[str, NDArray[np.float32]]:
    """For unaltered rows only: a grey copy has lost its photo's colour."""
    values = rows.values[CUES]
    limits = np.median(values[rows.unaltered], axis=0)
    limits[len(_MEASURED) :] = BORDERLINE
    derived = dict(zip(_MEASURED + _SCORED, (values > limits).T.astype(np.float32), strict=True))
    labels = derived | dict(rows.attribute_labels)
    return {name: np.where(rows.unaltered, one, np.float32("nan")) for name, one in labels.items()}


class Stack(NamedTuple):
    classifiers: dict[Attribute, LinearClassifier | None]
    vectors: Matrix
    """The training rows' attribute vectors, each from classifiers that never saw its group."""


def stack(rows: Rows, codes: Mapping[str, Codes], measures: Collection[str]) -> Stack | None:
    """The attributes that these measures, these features and the rows' labels allow, if any."""
    labels, folds = labels_of(rows), list(rows.folds())
    classifiers: dict[Attribute, LinearClassifier | None] = {}
    columns = []
    for attribute in ATTRIBUTES:
        name, feature = attribute
        if feature is None:
            if name in measures:
                classifiers[attribute] = None
                columns.append(rows.values[name][:, 0])
        elif feature in codes and name in labels and _can_learn(labels[name], rows, folds):
            known, scores = ~np.isnan(labels[name]), np.zeros(len(rows), np.float32)
            for fold in folds:
                classifier = _fit(codes[feature][known & ~fold], labels[name][known & ~fold])
                scores[fold] = classifier(codes[feature][fold])
            classifiers[attribute] = _fit(codes[feature][known], labels[name][known])
            columns.append(scores)
    return Stack(classifiers, np.stack(columns, axis=1)) if columns else None


def _can_learn(labels: NDArray[np.float32], rows: Rows, folds: list[Mask]) -> bool:
    return all(
        len(set(rows.groups[side])) >= MIN_GROUPS and all((side & ~fold).any() for fold in folds)
        for side in (labels == 0, labels == 1)
    )


def _fit(codes: Codes, labels: NDArray[np.float32]) -> LinearClassifier:
    """A least-squares SVM."""
    points = codes.astype(np.float32)
    strength = max(float(points.var(axis=0).sum()), 1.0)
    fitted = RidgeClassifier(alpha=strength, class_weight="balanced").fit(points, labels)
    weights = fitted.coef_.ravel()
    step = float(np.abs(weights).max()) / 127 or 1.0
    rounded = np.rint(weights / step)
    # Codes are far from zero, so the weights' rounding would shift every score.
    shift = float(points.mean(axis=0) @ (weights - rounded * step))
    return LinearClassifier(rounded.astype(np.int8), step, float(fitted.intercept_[0]) + shift)
